import { DatabaseAgent, SessionStorageAgent, type GenericContext, type Retry } from "@fstnetwork/loc-logic-sdk";
import { currentOrder, openShop } from "../shop";

// No other try follows by itself, but a task that failed here may be resumed without --force.
export const retry: Retry = { idempotent: true };

export async function run(ctx: GenericContext): Promise<void> {
  const { id, sku, quantity } = await currentOrder();
  const key = ctx.task.idempotencyKey;
  const db = await openShop();

  await db.beginTransaction();
  await db.execute("INSERT OR IGNORE INTO reservations VALUES (?, ?, ?, ?)", [id, key, sku, quantity]);
  const ours = await db.query("SELECT 1 FROM reservations WHERE key = ?", [key]);
  if (ours.rows.length === 0) {
    await db.rollbackTransaction();
    return ctx.finish(); // The webhook came twice, and another task has this order.
  }
  const { rows } = await db.query(
    "SELECT cents, stock - (SELECT sum(quantity) FROM reservations WHERE sku = products.sku) AS spare FROM products WHERE sku = ?",
    [sku],
  );
  const product = rows[0];
  if (!product || Number(product.spare) < 0) throw new Error(`there are not ${quantity} of ${sku} in stock`);
  await db.commitTransaction();

  await SessionStorageAgent.putJson("cents", quantity * Number(product.cents));
}

export async function undo(ctx: GenericContext): Promise<void> {
  const db = await DatabaseAgent.acquire("shop");
  await db.execute("DELETE FROM reservations WHERE key = ?", [ctx.task.idempotencyKey]);
}
