import moment from "moment";
import { cases } from "../parity/_cases.js";

export const run = cases({
  add: () => moment.utc("2024-01-31").add(1, "month").format("dddd, MMMM Do YYYY [week] W"),
  offset: () => moment.parseZone("29.02.2024 10:00 -05:00", "DD.MM.YYYY HH:mm Z", true).toISOString(true),
  duration: () => [moment.duration("P1DT12H").asHours(), moment.utc("2024-03-01").from("2024-01-01T00:00Z"), moment("2023-02-29").isValid()],
});
