import { SessionStorageAgent, type GenericContext, type Retry } from "@fstnetwork/loc-logic-sdk";
import { currentOrder, post } from "../shop";

export const retry: Retry = { times: 5, idempotent: true, when: (error) => error.status !== 422 };

export async function run(ctx: GenericContext): Promise<void> {
  const { id, country } = await currentOrder();
  const parcel = await post("carrier", "/parcels", ctx.task.idempotencyKey, { order: id, country });
  await SessionStorageAgent.putString("parcel", parcel);
}

export async function undo(ctx: GenericContext): Promise<void> {
  const parcel = await SessionStorageAgent.get("parcel");
  await post("carrier", "/cancellations", `${ctx.task.idempotencyKey}-cancel`, { parcel });
}
