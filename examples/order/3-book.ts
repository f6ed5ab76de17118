import { LoggingAgent, LogicVariable, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { DatabaseClient } from "@fstnetwork/loc-logic-sdk";
import { currentOrder, openShop, Refusal } from "./shop";

export async function run(): Promise<void> {
  const order = await currentOrder();
  const db = await openShop();

  // If anything throws before the commit, the host rolls back, and no stock is lost.
  await db.beginTransaction();
  let net = 0;
  for (const { sku, quantity } of order.lines) net += await take(db, sku, quantity);
  const total = Math.round(net * (1 + Number(LogicVariable.get("TAX_RATE"))));
  await db.execute("INSERT INTO orders (id, cents) VALUES (?, ?)", [order.id, total]);
  await db.commitTransaction();

  await SessionStorageAgent.putJson("invoice", { order: order.id, net, total });
}

/** Takes a product from the stock, and gives its price in cents. */
async function take(db: DatabaseClient, sku: string, quantity: number): Promise<number> {
  const { rows } = await db.query("SELECT cents, stock FROM products WHERE sku = ?", [sku]);
  const stock = Number(rows[0]?.stock ?? 0);
  if (stock < quantity) throw new Refusal(`only ${stock} of ${sku} in stock`);
  await db.execute("UPDATE products SET stock = stock - ? WHERE sku = ?", [quantity, sku]);
  LoggingAgent.info(`took ${quantity} of ${sku}`);
  return quantity * Number(rows[0].cents);
}
