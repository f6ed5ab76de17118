import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { AggregatorContext } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  const note = (await SessionStorageAgent.get("note")) as { id: number };
  ResultAgent.finalize(note).httpStatusCode(201).httpHeader("location", `/notes/${note.id}`);
}

// With no status code of its own, a failure is answered with 500.
export function handleError(ctx: AggregatorContext): void {
  ResultAgent.finalize({ error: "the note was not added", task: ctx.task.taskKey.taskId });
}
