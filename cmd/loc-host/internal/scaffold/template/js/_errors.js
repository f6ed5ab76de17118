// A file whose name starts with _ is no logic.
import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

/** Throw this when the request is at fault. The caller gets its message, with status 400. */
export class BadRequest extends Error {
  name = "BadRequest";
}

/**
 * After a throw, the handleError of that logic and of every later one is called. The first logs the error.
 * @param {import("@fstnetwork/loc-logic-sdk").GenericContext | import("@fstnetwork/loc-logic-sdk").AggregatorContext} _ctx
 * @param {import("@fstnetwork/loc-logic-sdk").RailwayError} error
 */
export async function handleError(_ctx, error) {
  if (await SessionStorageAgent.get("errorLogged")) return;

  LoggingAgent.error(error.message);
  await SessionStorageAgent.putJson("errorLogged", true);
}
