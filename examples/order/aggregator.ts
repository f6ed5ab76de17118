import { ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { AggregatorContext, RailwayError } from "@fstnetwork/loc-logic-sdk";
import { Refusal } from "./shop";

export async function run(): Promise<void> {
  ResultAgent.finalize(await SessionStorageAgent.get("invoice")).httpStatusCode(201);
}

export function handleError(_ctx: AggregatorContext, error: RailwayError): void {
  const SQLITE_CONSTRAINT_PRIMARYKEY = "1555";
  const { code, logicName: by, message } = error;
  if (error instanceof Refusal) ResultAgent.finalize({ refused: message, by }).httpStatusCode(422);
  else if (code === SQLITE_CONSTRAINT_PRIMARYKEY) ResultAgent.finalize({ refused: "this order is booked already", by }).httpStatusCode(409);
  // The database is down, or a logic has a bug. The caller may try again, and the message stays in the record.
  else ResultAgent.finalize({ error: "the order could not be booked", by }).httpStatusCode(500);
}
