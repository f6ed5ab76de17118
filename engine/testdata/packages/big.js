import Big from "big.js";
import { cases } from "../parity/_cases.js";

export const run = cases({
  arithmetic: () => [Big(0.1).plus(0.2), Big(1).div(3), Big("1.005").toFixed(2), Big(2).sqrt(), Big("1e21").times(3).toFixed()],
  invalid: () => Big("1,5"),
});
