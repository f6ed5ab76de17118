import { ResultAgent, type GenericContext } from "@fstnetwork/loc-logic-sdk";
import type { Order } from "../order";

const orders: Order[] = [
  { id: "A-1", customer: { name: "Zoë", email: "zoe@example.com" }, lines: [{ item: "Teapot", cents: 2400 }, { item: "烏龍茶", cents: 950 }] },
];

export async function run(ctx: GenericContext): Promise<void> {
  const { params } = (await ctx.payload()).http.request;
  const order = orders.find(({ id }) => id === params.id);
  ResultAgent.finalize(order ?? null).httpStatusCode(order ? 200 : 404);
}
