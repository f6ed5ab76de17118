import { ResultAgent as result, SessionStorageAgent as session } from "@fstnetwork/loc-logic-sdk";

export async function run() {
  result.finalize(await session.get("bill"));
}

export async function handleError(_ctx, { message, stack }) {
  result.finalize({ message, stack }).httpStatusCode(422);
}
