// A file whose name starts with _ is no logic.
import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

/**
 * After a throw, the handleError of that logic and of every later one is called. The first records the error.
 * @param {import("@fstnetwork/loc-logic-sdk").GenericContext} _ctx
 * @param {import("@fstnetwork/loc-logic-sdk").RailwayError} error
 */
export async function handleError(_ctx, error) {
  if (await SessionStorageAgent.get("errorResult")) return;

  LoggingAgent.error(error.message);
  await SessionStorageAgent.putJson("errorResult", { errorMessage: error.message, logicName: error.logicName });
}
