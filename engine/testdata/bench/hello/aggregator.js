import { ResultAgent as result, SessionStorageAgent as session } from "@fstnetwork/loc-logic-sdk";

export async function run() {
  result.finalize({ text: await session.get("text") });
}

export async function handleError(_ctx, { message }) {
  result.finalize({ message });
}
