import { SessionStorageAgent, type GenericContext, type Retry } from "@fstnetwork/loc-logic-sdk";
import { post } from "../shop";

// The key keeps the bank from charging twice. A declined card (402) is not worth another try.
export const retry: Retry = { times: 5, pause: "1s", idempotent: true, when: (error) => error.status !== 402 };

export async function run(ctx: GenericContext): Promise<void> {
  const cents = await SessionStorageAgent.get("cents");
  const charge = await post("bank", "/charges", ctx.task.idempotencyKey, { cents });
  await SessionStorageAgent.putString("charge", charge);
}

export async function undo(ctx: GenericContext): Promise<void> {
  const charge = await SessionStorageAgent.get("charge");
  await post("bank", "/refunds", `${ctx.task.idempotencyKey}-refund`, { charge });
}
