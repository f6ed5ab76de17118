import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import { answering, times } from "../_work.js";

const nest = (depth) => (depth ? { depth, parts: [nest(depth - 1)] } : { depth, parts: [] });
const sum = ({ depth, parts }) => parts.reduce((total, part) => total + sum(part), depth);

// Stores, clones and walks objects that are nested 100 deep.
export const run = answering(async (objects) => {
  await SessionStorageAgent.putJson("trees", times(objects / 100, () => nest(99)));
  return sum({ depth: 0, parts: structuredClone(await SessionStorageAgent.get("trees")) });
});
