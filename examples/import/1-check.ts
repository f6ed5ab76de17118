import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";

// A row of the file arrives as JSON, with a string for each column.
export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const { id, name, email }: Record<string, string> = JSON.parse(new TextDecoder().decode(request.data));
  LoggingAgent.debug(`checking customer ${id}`);
  if (!email.includes("@")) throw new TypeError(`"${email}" is no e-mail address`);
  await SessionStorageAgent.putJson("customer", { id, name: name.trim(), email: email.toLowerCase() });
}
