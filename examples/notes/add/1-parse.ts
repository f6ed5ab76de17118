import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";

export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const note: { title: string; tags: string[] } = JSON.parse(new TextDecoder().decode(request.data));
  LoggingAgent.info(`adding "${note.title}"`);

  // A note without tags fails here. Send one, find it in the console, mend this line, and replay it.
  const tags = note.tags.join(" ");
  await SessionStorageAgent.putJson("note", { title: note.title, tags });
}
