import jmespath from "jmespath";
import { cases } from "../parity/_cases.js";

export const run = cases({
  search: () => jmespath.search({ lines: [{ n: "b", p: 3 }, { n: "a", p: 2 }, { n: "c", p: 1 }] }, "{names: sort_by(lines[?p > `1`], &n)[].n, total: sum(lines[].p)}"),
});
