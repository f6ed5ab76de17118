import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

export async function run() {
  await SessionStorageAgent.putJson("count", (await SessionStorageAgent.get("count")) + 1);
}
