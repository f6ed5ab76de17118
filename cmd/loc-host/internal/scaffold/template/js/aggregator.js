import { LoggingAgent, ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

export async function run() {
  ResultAgent.finalize(await SessionStorageAgent.get("answer"));
}

/**
 * @param {import("@fstnetwork/loc-logic-sdk").AggregatorContext} _ctx
 * @param {import("@fstnetwork/loc-logic-sdk").RailwayError} error
 */
export async function handleError(_ctx, error) {
  if (error.agent) {
    // A database or a service has failed. That is not the caller's fault, and its words are not for the caller.
    ResultAgent.finalize({ errorMessage: "the request could not be completed", logicName: error.logicName }).httpStatusCode(500);
    return;
  }
  const handled = await SessionStorageAgent.get("errorResult");
  if (handled) {
    ResultAgent.finalize(handled).httpStatusCode(400);
    return;
  }
  // No handler has recorded it, so it is the aggregator's own.
  LoggingAgent.error(error.message);
  ResultAgent.finalize({ errorMessage: error.message, logicName: error.logicName }).httpStatusCode(500);
}
