import { composeIBAN, friendlyFormatIBAN, isValidBIC, validateIBAN } from "ibantools";
import { cases } from "../parity/_cases.js";

export const run = cases({
  check: () => [validateIBAN("NL91ABNA0417164300"), validateIBAN("NL92ABNA0417164300"), isValidBIC("ABNANL2A")],
  compose: () => friendlyFormatIBAN(composeIBAN({ countryCode: "NL", bban: "ABNA0417164300" })),
});
