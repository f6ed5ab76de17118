import { SessionStorageAgent as session } from "@fstnetwork/loc-logic-sdk";
import { body } from "../_body.js";

export async function run(ctx) {
  await session.putString("text", `Good day, ${(await body(ctx)).name}.`);
}

export async function handleError() {}
