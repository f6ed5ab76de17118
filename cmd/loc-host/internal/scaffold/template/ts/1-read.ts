import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";
import { BadRequest } from "./_errors.ts";

export { handleError } from "./_errors.ts";

export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const { name = "world" } = parseBody(request.data) ?? {};
  if (typeof name !== "string" || name.trim() === "") throw new BadRequest("name must be some text");

  LoggingAgent.info(`read the name ${name}`);
  // The session carries values to the logics that follow.
  await SessionStorageAgent.putString("name", name.trim());
}

function parseBody(data: Uint8Array): { name?: unknown } | null {
  try {
    return JSON.parse(new TextDecoder().decode(data) || "{}");
  } catch {
    throw new BadRequest("the body must be JSON");
  }
}
