import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

// One of many logics, each of which counts itself.
export async function run() {
  const count = (await SessionStorageAgent.get("count")) + 1;
  await SessionStorageAgent.putJson("count", count);
  ResultAgent.finalize(count);
}
