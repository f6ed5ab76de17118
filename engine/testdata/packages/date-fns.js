import { addBusinessDays, differenceInMonths, format, formatDistance, intlFormat, parseISO } from "date-fns";
import { cases } from "../parity/_cases.js";

const day = parseISO("2027-03-26T14:05:00");

export const run = cases({
  arithmetic: () => [format(addBusinessDays(day, 3), "EEEE do MMMM yyyy p"), differenceInMonths(day, new Date(2025, 0, 31))],
  words: () => [formatDistance(day, new Date(2027, 0, 1)), intlFormat(day, { dateStyle: "long" }, { locale: "de-DE" })],
});
