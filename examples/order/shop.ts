// A helper: it exports no run and the logics import it, so it is not on the railway.
import { DatabaseAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { DatabaseClient } from "@fstnetwork/loc-logic-sdk";

export interface Order {
  id: string;
  lines: { sku: string; quantity: number }[];
}

/** The order is at fault, so the caller may read the message. */
export class Refusal extends Error {
  override name = "Refusal";
}

export async function currentOrder(): Promise<Order> {
  return (await SessionStorageAgent.get("order")) as Order;
}

/** Gives a client of the shop's database, which is stocked on first use. */
export async function openShop(): Promise<DatabaseClient> {
  const db = await DatabaseAgent.acquire("shop");
  await db.execute(`
    CREATE TABLE IF NOT EXISTS products (sku TEXT PRIMARY KEY, cents INTEGER NOT NULL, stock INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, cents INTEGER NOT NULL);
    INSERT OR IGNORE INTO products VALUES ('TEA', 450, 20), ('POT', 2900, 2);
  `);
  return db;
}
