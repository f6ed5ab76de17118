import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

/** @param {import("@fstnetwork/loc-logic-sdk").GenericContext} ctx */
export async function run(ctx) {
  const { request } = (await ctx.payload()).http;
  const { name = "world" } = JSON.parse(new TextDecoder().decode(request.data) || "{}");

  // The session carries values to the logics that follow.
  await SessionStorageAgent.putString("greeting", `Hello, ${name}!`);
}
