import { groupBy, map, mergeDeepRight, pipe, pluck, prop, sum, uniq } from "ramda";
import { cases } from "../parity/_cases.js";

export const run = cases({
  totals: () => pipe(groupBy(prop("k")), map(pipe(pluck("n"), sum)))([{ k: "a", n: 1 }, { k: "b", n: 2 }, { k: "a", n: 3 }]),
  objects: () => [uniq([{ a: 1 }, { a: 1 }, 0, -0]), mergeDeepRight({ a: { b: 1 } }, { a: { c: 2 } })],
});
