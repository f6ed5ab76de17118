import { AsYouType, parsePhoneNumber } from "libphonenumber-js";
import { cases } from "../parity/_cases.js";

export const run = cases({
  parse: () => [parsePhoneNumber("(213) 555-0123 ext. 4", "US"), parsePhoneNumber("+44 20 7946 0000")].map((n) => [n.country, n.isValid(), n.formatInternational(), n.getURI()]),
  typing: () => new AsYouType("US").input("21355501"),
});
