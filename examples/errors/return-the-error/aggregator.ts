import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { AggregatorContext, RailwayError } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  ResultAgent.finalize({ city: await SessionStorageAgent.get("city") });
}

// Without a result of its own, a failed task answers null. The message and the stack may tell of
// internal things, so the caller gets the id by which the history finds them.
export function handleError(ctx: AggregatorContext, { logicName }: RailwayError): void {
  ResultAgent.finalize({ error: "the request could not be completed", logicName, task: ctx.task.taskKey.taskId }).httpStatusCode(500);
}
