import { ResultAgent, SessionStorageAgent, type AggregatorContext, type RailwayError } from "@fstnetwork/loc-logic-sdk";
import { BadSignature } from "../shop";

// This runs after ctx.finish() too, when there is no parcel.
export async function run(): Promise<void> {
  const parcel = await SessionStorageAgent.get("parcel");
  ResultAgent.finalize(parcel ? { parcel } : { ignored: true });
}

export function handleError(_ctx: AggregatorContext, error: RailwayError): void {
  if (error instanceof BadSignature) ResultAgent.finalize({ error: error.message }).httpStatusCode(401);
  else ResultAgent.finalize({ error: `the order failed in ${error.logicName}` }).httpStatusCode(500);
}
