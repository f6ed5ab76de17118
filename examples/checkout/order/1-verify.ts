import { LogicVariable, SessionStorageAgent, type GenericContext } from "@fstnetwork/loc-logic-sdk";
import { BadSignature } from "../shop";

// The route's acceptAfter runs this logic within the request, so a forged webhook is refused, and never queued.
export async function run(ctx: GenericContext): Promise<void> {
  const { headers, data } = (await ctx.payload()).http.request;
  const secret = new TextEncoder().encode(LogicVariable.get("WEBHOOK_SECRET")!);
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
  const signature = new Uint8Array(Buffer.from(headers["x-signature"] ?? "", "hex"));
  const isGenuine = await crypto.subtle.verify("HMAC", key, signature, new Uint8Array(data));
  if (!isGenuine) throw new BadSignature("the signature is wrong");

  const { type, ...order } = JSON.parse(new TextDecoder().decode(data));
  if (type !== "order") return ctx.finish();
  await SessionStorageAgent.putJson("order", order);
}
