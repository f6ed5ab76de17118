import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { AggregatorContext, RailwayError } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  ResultAgent.finalize(await SessionStorageAgent.get("invoice")).httpStatusCode(201);
}

export function handleError(_ctx: AggregatorContext, error: RailwayError): void {
  ResultAgent.finalize({ refused: error.message, by: error.logicName }).httpStatusCode(422);
}
