import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  const failures = (await SessionStorageAgent.get<{ line: number; error: Error }[]>("failures")) ?? [];
  ResultAgent.finalize({
    values: await SessionStorageAgent.get("values"),
    skipped: failures.map(({ line, error }) => `line ${line}: ${error.message}`),
  });
}
