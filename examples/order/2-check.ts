import { currentOrder, Refusal } from "./shop";

export async function run(): Promise<void> {
  const order = await currentOrder();
  if (!order.id || !order.lines?.length) throw new Refusal("an order needs an id and lines");
  for (const { sku, quantity } of order.lines) {
    if (!Number.isInteger(quantity) || quantity < 1) throw new Refusal(`${quantity} is no quantity for ${sku}`);
  }
}
