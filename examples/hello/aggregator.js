import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import { BadRequest } from "./_errors.js";

export async function run() {
  ResultAgent.finalize({ greeting: await SessionStorageAgent.get("greeting") });
}

/**
 * Runs instead of run if any logic has thrown.
 * @param {import("@fstnetwork/loc-logic-sdk").AggregatorContext} _ctx
 * @param {import("@fstnetwork/loc-logic-sdk").RailwayError} error
 */
export function handleError(_ctx, error) {
  if (error instanceof BadRequest) ResultAgent.finalize({ error: error.message }).httpStatusCode(400);
  else ResultAgent.finalize({ error: "the request could not be completed" }).httpStatusCode(500);
}
