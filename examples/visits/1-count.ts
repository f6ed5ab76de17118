import { LocalStorageAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  const visits = ((await LocalStorageAgent.get<number>("visits")) ?? 0) + 1;
  await LocalStorageAgent.putJson("visits", visits, 3600);
  ResultAgent.finalize({ visits });
}
