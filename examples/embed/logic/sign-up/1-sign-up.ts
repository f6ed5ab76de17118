import { DatabaseAgent, ResultAgent, TokenAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext, RailwayError } from "@fstnetwork/loc-logic-sdk";

// The service's own agent. This tells an editor its type.
declare module "@fstnetwork/loc-logic-sdk" {
  export const TokenAgent: { sign(text: string): Promise<string> };
}

export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const email = readEmail(request.data);
  if (typeof email !== "string") {
    ResultAgent.finalize({ error: "send {\"email\": …}" }).httpStatusCode(400);
    return;
  }
  const token = await TokenAgent.sign(email);

  const db = await DatabaseAgent.acquire("app");
  await db.execute("CREATE TABLE IF NOT EXISTS members (email TEXT PRIMARY KEY)");
  await db.execute("INSERT INTO members (email) VALUES (?)", [email]);
  ResultAgent.finalize({ email, token }).httpStatusCode(201);
}

function readEmail(data: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(data)).email;
  } catch {
    return undefined;
  }
}

export function handleError(_ctx: GenericContext, error: RailwayError): void {
  const SQLITE_CONSTRAINT_PRIMARYKEY = "1555";
  if (error.code === SQLITE_CONSTRAINT_PRIMARYKEY) ResultAgent.finalize({ error: "already a member" }).httpStatusCode(409);
  else ResultAgent.finalize({ error: "the request could not be completed" }).httpStatusCode(500);
}
