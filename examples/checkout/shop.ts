import { DatabaseAgent, HttpAgent, SessionStorageAgent, type DatabaseClient } from "@fstnetwork/loc-logic-sdk";

export interface Order {
  id: string;
  sku: string;
  quantity: number;
  country: string;
  email: string;
}

/** The webhook's signature is missing or wrong. */
export class BadSignature extends Error {
  override name = "BadSignature";
}

/** The bank or the carrier answered with an error. */
export class PartnerError extends Error {
  override name = "PartnerError";
  status: number;

  constructor(partner: string, status: number, text: string) {
    super(`the ${partner} answered ${status}: ${text}`);
    this.status = status;
  }
}

export async function currentOrder(): Promise<Order> {
  return (await SessionStorageAgent.get<Order>("order"))!;
}

export async function openShop(): Promise<DatabaseClient> {
  const db = await DatabaseAgent.acquire("shop");
  await db.execute(`
    CREATE TABLE IF NOT EXISTS products (sku TEXT PRIMARY KEY, cents INTEGER NOT NULL, stock INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS reservations (order_id TEXT PRIMARY KEY, key TEXT NOT NULL, sku TEXT NOT NULL, quantity INTEGER NOT NULL);
    INSERT OR IGNORE INTO products VALUES ('POT', 2900, 10)`);
  return db;
}

/** Sends a request that the partner acts on only once for each key, and gives the id of what it made. */
export async function post(partner: "bank" | "carrier", path: string, key: string, body: object): Promise<string> {
  const client = await HttpAgent.acquire(partner);
  const headers = { "content-type": "application/json", "idempotency-key": key };
  const response = await client.fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new PartnerError(partner, response.status, await response.text());
  return ((await response.json()) as { id: string }).id;
}
