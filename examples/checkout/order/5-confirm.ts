import { ProcessAgent, SessionStorageAgent, type GenericContext, type Retry } from "@fstnetwork/loc-logic-sdk";
import { currentOrder } from "../shop";

export const retry: Retry = { times: 5, idempotent: true };

// The mail is a task of its own, so that a mail server which is down does not undo the order.
export async function run(ctx: GenericContext): Promise<void> {
  const { id, email } = await currentOrder();
  const parcel = await SessionStorageAgent.get("parcel");
  await ProcessAgent.enqueue("receipt", { id, email, parcel }, { key: ctx.task.idempotencyKey });
}
