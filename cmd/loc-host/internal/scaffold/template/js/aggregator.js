import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import { BadRequest, handleError as logOnce } from "./_errors.js";

export async function run() {
  ResultAgent.finalize(await SessionStorageAgent.get("answer"));
}

/**
 * @param {import("@fstnetwork/loc-logic-sdk").AggregatorContext} ctx
 * @param {import("@fstnetwork/loc-logic-sdk").RailwayError} error
 */
export async function handleError(ctx, error) {
  await logOnce(ctx, error);

  const { logicName, message } = error;
  if (error instanceof BadRequest) {
    ResultAgent.finalize({ errorMessage: message, logicName }).httpStatusCode(400);
    return;
  }
  // A service is down, or a logic has a bug. The caller may try again, and the message stays in the log.
  ResultAgent.finalize({ errorMessage: "the request could not be completed", logicName }).httpStatusCode(500);
}
