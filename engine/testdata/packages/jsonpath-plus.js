import { JSONPath } from "jsonpath-plus";
import { cases } from "../parity/_cases.js";

export const run = cases({
  search: () => ["$..p", "$.lines[?(@.p > 1)].n", "$.lines[-1:]"].map((path) => JSONPath({ path, json: { lines: [{ n: "b", p: 3 }, { n: "c", p: 1 }] } })),
});
