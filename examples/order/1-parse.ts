import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";
import type { Order } from "./shop";

export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  if (request.data.length === 0) throw new TypeError("there is no order: pass one with --data @order.json");

  const order: Order = JSON.parse(new TextDecoder().decode(request.data));
  LoggingAgent.info(`received order ${order.id}`);
  await SessionStorageAgent.putJson("order", order);
}
