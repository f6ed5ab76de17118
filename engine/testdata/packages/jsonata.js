import jsonata from "jsonata";
import { cases } from "../parity/_cases.js";

const data = { orders: [{ city: "Graz", total: 1234.5 }, { city: "Wien", total: 2 }, { city: "Graz", total: 3 }] };
const evaluate = (expression) => () => jsonata(expression).evaluate(data);

export const run = cases({
  group: evaluate("orders{city: $sum(total)}"),
  text: evaluate('[$formatNumber(orders[0].total, "#,##0.00"), $match("a1b22", /\\d+/).match, $base64encode("abc")]'),
  dates: evaluate('$fromMillis(1806201000000, "[D1o] [MNn] [Y]")'),
  wrong: () => evaluate("$nothing()")().catch((error) => error.code),
});
