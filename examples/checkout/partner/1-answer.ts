import { LocalStorageAgent, ResultAgent, type GenericContext } from "@fstnetwork/loc-logic-sdk";

// Stands in for the bank, which is busy when it first sees a charge, and for the carrier, which does not go to Antarctica.
export async function run(ctx: GenericContext): Promise<void> {
  const { params, headers, data } = (await ctx.payload()).http.request;
  const key = headers["idempotency-key"] ?? "";
  const { country } = JSON.parse(new TextDecoder().decode(data));

  if (params.action === "charges" && (await LocalStorageAgent.putIfAbsent(key, "seen", 3600))) refuse(503, "busy");
  else if (country === "AQ") refuse(422, "no delivery to AQ");
  else ResultAgent.finalize({ id: `${params.partner}-${key}` });
}

function refuse(status: number, text: string): void {
  ResultAgent.finalize(text).httpStatusCode(status).httpHeader("content-type", "text/plain");
}
