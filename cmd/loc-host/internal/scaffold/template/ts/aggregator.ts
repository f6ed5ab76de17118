import { LoggingAgent, ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { AggregatorContext, RailwayError } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  ResultAgent.finalize(await SessionStorageAgent.get("answer"));
}

export async function handleError(_ctx: AggregatorContext, error: RailwayError): Promise<void> {
  const handled = await SessionStorageAgent.get("errorResult");
  if (handled) {
    ResultAgent.finalize(handled).httpStatusCode(400);
    return;
  }
  // No handler has recorded it, so it is the aggregator's own.
  LoggingAgent.error(error.message);
  ResultAgent.finalize({ errorMessage: error.message, logicName: error.logicName }).httpStatusCode(500);
}
