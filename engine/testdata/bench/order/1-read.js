import { SessionStorageAgent as session } from "@fstnetwork/loc-logic-sdk";
import { body } from "../_body.js";

export async function run(ctx) {
  await session.putJson("cart", await body(ctx));
}

export async function handleError() {}
