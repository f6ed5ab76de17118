import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

export { handleError } from "./_errors.ts";

export async function run(): Promise<void> {
  const name = await SessionStorageAgent.get("name");
  await SessionStorageAgent.putJson("answer", { greeting: `Hello, ${name}!` });
}
