import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

export { handleError } from "./_errors.js";

export async function run() {
  const name = await SessionStorageAgent.get("name");
  await SessionStorageAgent.putJson("answer", { greeting: `Hello, ${name}!` });
}
