import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { AggregatorContext, RailwayError } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  ResultAgent.finalize({ city: await SessionStorageAgent.get("city") });
}

// Without a result of its own, a failed task answers null.
export function handleError(ctx: AggregatorContext, { message, logicName, stack }: RailwayError): void {
  ResultAgent.finalize({ message, logicName, stack, task: ctx.task.taskKey.taskId }).httpStatusCode(500);
}
