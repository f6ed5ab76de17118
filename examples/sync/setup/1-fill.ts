import { DatabaseAgent } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  const shop = await DatabaseAgent.acquire("shop");
  await shop.execute(`
    CREATE TABLE IF NOT EXISTS customers (id INTEGER PRIMARY KEY, email TEXT);
    CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER);
    INSERT OR IGNORE INTO customers VALUES (1, 'known@example.com'), (2, 'new@example.com'), (3, 'twice@example.com');
    INSERT OR IGNORE INTO orders VALUES (10, 1, 450), (11, 1, 2900), (12, 2, 900), (13, 3, 100);
  `);
  const books = await DatabaseAgent.acquire("books");
  await books.execute(`
    CREATE TABLE IF NOT EXISTS accounts (id INTEGER PRIMARY KEY, email TEXT, closed INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE IF NOT EXISTS entries (order_id INTEGER PRIMARY KEY, account INTEGER, cents INTEGER);
    INSERT OR IGNORE INTO accounts VALUES (100, 'known@example.com', 0), (101, 'twice@example.com', 1), (102, 'twice@example.com', 0);
  `);
}
