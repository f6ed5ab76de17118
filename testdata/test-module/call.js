import * as sdk from "@fstnetwork/loc-logic-sdk";

// Runs the variable CODE as a logic, with the SDK in scope, so that each test can show its own.
export async function run(ctx) {
  // oxlint-disable-next-line no-new-func
  const logic = new Function(...Object.keys(sdk), `return ${sdk.LogicVariable.get("CODE")}`)(...Object.values(sdk));
  sdk.ResultAgent.finalize(await logic(ctx));
}

export async function handleError(_ctx, error) {
  await sdk.SessionStorageAgent.putJson("error", { ...error, message: error.message, class: error.constructor.name });
}
