import qs from "qs";
import { cases } from "../parity/_cases.js";

export const run = cases({
  parse: () => qs.parse("a[b][]=1&a[b][]=zo%C3%AB&c=x+y&bad=%"),
  stringify: () => qs.stringify({ a: { b: [1, "zoë 😀"] }, at: new Date(0) }),
});
