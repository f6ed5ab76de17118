import { ResultAgent } from "@fstnetwork/loc-logic-sdk";
import type { AggregatorContext, RailwayError } from "@fstnetwork/loc-logic-sdk";
import { Refusal } from "./refusal";

export function run(): void {
  ResultAgent.finalize({ paid: true });
}

export function handleError(_ctx: AggregatorContext, error: RailwayError): void {
  if (error instanceof Refusal) ResultAgent.finalize({ paid: false, reason: error.message }).httpStatusCode(422);
  else ResultAgent.finalize({ paid: false }).httpStatusCode(500);
}
