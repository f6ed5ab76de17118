import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import { BadRequest } from "./_errors.js";

/** @param {import("@fstnetwork/loc-logic-sdk").GenericContext} ctx */
export async function run(ctx) {
  const { request } = (await ctx.payload()).http;
  const { name = "world" } = parseBody(request.data) ?? {};

  // The session carries values to the logics that follow.
  await SessionStorageAgent.putString("greeting", `Hello, ${name}!`);
}

/** @param {Uint8Array} data */
function parseBody(data) {
  try {
    return JSON.parse(new TextDecoder().decode(data) || "{}");
  } catch {
    throw new BadRequest("the body must be JSON");
  }
}
