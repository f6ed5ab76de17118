import { expect, runProcess, test } from "loc-host/test";
import order from "./order.json";
import tooMany from "./too-many.json";

const database = { shop: {} }; // the logic stocks an empty one
const stock = (task) => task.query("shop", "SELECT sku, stock FROM products ORDER BY sku");
const untouched = [{ sku: "POT", stock: 2 }, { sku: "TEA", stock: 20 }];

test("books an order, with tax", async () => {
  const task = await runProcess(".", { body: order, database, variables: { TAX_RATE: 0.1 } });
  expect(task.result).toEqual({ order: "A-1", net: 4250, total: 4675 });
  expect(await stock(task)).toEqual([{ sku: "POT", stock: 1 }, { sku: "TEA", stock: 17 }]);
});

test("takes no stock if one line cannot be had", async () => {
  const task = await runProcess(".", { body: tooMany, database });
  expect(task.result).toEqual({ refused: "only 2 of POT in stock", by: "3-book" });
  expect(await stock(task)).toEqual(untouched);
});

test("takes no stock if the order cannot be stored", async () => {
  const fail = { database: { match: "INSERT INTO orders", message: "the disk is full" } };
  const task = await runProcess(".", { body: order, database, fail });
  expect(task.httpStatusCode).toBe(500);
  expect(task.result).toEqual({ error: "the order could not be booked", by: "3-book" });
  expect(await stock(task)).toEqual(untouched);
});

test.each([0, 1.5, "3"])("refuses the quantity %j before it asks the database", async (quantity) => {
  const task = await runProcess(".", { body: { id: "A-3", lines: [{ sku: "TEA", quantity }] } });
  expect(task.error).toMatchObject({ name: "Refusal", logicName: "2-check" });
  expect(task.calls.database).toEqual([]);
});
