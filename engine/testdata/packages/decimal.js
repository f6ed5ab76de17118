import Decimal from "decimal.js";
import { cases } from "../parity/_cases.js";

export const run = cases({
  money: () => [new Decimal("0.1").plus("0.2"), new Decimal("19.99").times(3).div(7).toFixed(4), new Decimal("2.675").toDecimalPlaces(2)],
  large: () => [new Decimal(2).pow(200), Decimal.sqrt(2), Decimal.ln(10)],
});
