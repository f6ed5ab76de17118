import validator from "validator";
import { cases } from "../parity/_cases.js";

const check = (name, ...texts) => () => texts.map((text) => validator[name](text));

export const run = cases({
  email: check("isEmail", "zoë@example.com", "a@b"),
  URL: check("isURL", "https://example.com/a?b=c", "http://"),
  IBAN: check("isIBAN", "DE89 3704 0044 0532 0130 00", "DE00"),
  dates: check("isISO8601", "2027-03-28T02:30:00Z", "2027-13-01"),
  escape: check("escape", "<a href='x'>"),
});
