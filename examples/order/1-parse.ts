import { LoggingAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";
import { Refusal, type Order } from "./shop";

export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  if (request.data.length === 0) throw new Refusal("there is no order: pass one with --data @order.json");

  const order = parseOrder(request.data);
  LoggingAgent.info(`received order ${order.id}`);
  await SessionStorageAgent.putJson("order", order);
}

function parseOrder(data: Uint8Array): Order {
  try {
    return JSON.parse(new TextDecoder().decode(data)) ?? {};
  } catch {
    throw new Refusal("the order must be JSON");
  }
}
