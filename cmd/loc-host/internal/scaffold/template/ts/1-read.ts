import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";

export { handleError } from "./_errors.ts";

export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const { name = "world" } = JSON.parse(new TextDecoder().decode(request.data) || "{}");
  if (typeof name !== "string" || name.trim() === "") throw new TypeError("name must be some text");

  LoggingAgent.info(`read the name ${name}`);
  // The session carries values to the logics that follow.
  await SessionStorageAgent.putString("name", name.trim());
}
