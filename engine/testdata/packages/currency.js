import currency from "currency.js";
import { cases } from "../parity/_cases.js";

export const run = cases({
  arithmetic: () => [currency(0.1).add(0.2), currency("$1,234.565").multiply(3).format(), currency(100).distribute(3)],
  euro: () => currency("1.234,5", { symbol: "€", separator: ".", decimal: "," }).format(),
});
