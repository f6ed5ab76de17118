import { createHmac } from "node:crypto";
import { expect, runProcess, test } from "loc-host/test";

const order = { type: "order", id: "A-1", sku: "POT", quantity: 2, country: "TW", email: "zoe@example.com" };
const bank = { body: { id: "charge-1" } };
const carrier = { body: { id: "parcel-1" } };

function signed(event) {
  const body = JSON.stringify(event);
  return { body, headers: { "x-signature": createHmac("sha256", "only-for-this-example").update(body).digest("hex") } };
}

function checkout(event, http) {
  return runProcess("order", { ...signed(event), database: { shop: {} }, http: { bank, carrier, ...http } });
}

test("an order is reserved, charged, shipped and confirmed", async () => {
  const task = await checkout(order);
  expect(task.result).toEqual({ parcel: "parcel-1" });
  expect(JSON.parse(task.calls.http[0].body)).toEqual({ cents: 5800 });
  expect(task.enqueued).toMatchObject([{ process: "receipt", body: { id: "A-1", parcel: "parcel-1" } }]);
});

test("a forged webhook is refused", async () => {
  const task = await runProcess("order", { ...signed(order), body: { ...order, quantity: 9 } });
  expect(task.httpStatusCode).toBe(401);
});

test("other events, and an order that comes twice, are ignored", async () => {
  expect((await checkout({ type: "ping" })).result).toEqual({ ignored: true });

  const again = await runProcess("order", { ...signed(order), after: await checkout(order) });
  expect(again.result).toEqual({ ignored: true });
  expect(again.calls.http).toEqual([]);
});

test("a busy bank is asked again, with the same key", async () => {
  const task = await checkout(order, { bank: [{ status: 503, times: 2 }, bank] });
  expect(task.status).toBe("Complete");
  expect(task.pauses).toHaveLength(2);
  const keys = task.calls.http.filter((call) => call.connection === "bank").map((call) => call.headers["idempotency-key"]);
  expect(keys).toEqual([keys[0], keys[0], keys[0]]);
});

test("a declined card frees the stock at once", async () => {
  const task = await checkout(order, { bank: { status: 402 } });
  expect(task.pauses).toEqual([]);
  expect(await task.query("shop", "SELECT * FROM reservations")).toEqual([]);
});

test("an order that cannot be shipped is refunded", async () => {
  const task = await checkout(order, { carrier: { status: 422 } });
  expect(task.logics[2].ran).toEqual(["run", "undo"]);
  expect(task.calls.http.map((call) => call.path)).toEqual(["/charges", "/parcels", "/refunds"]);
  expect(await task.query("shop", "SELECT * FROM reservations")).toEqual([]);
});

test("an order is resumed once there is stock", async () => {
  const failed = await checkout({ ...order, quantity: 11 });
  expect(failed.error.logicName).toBe("2-reserve");

  await failed.query("shop", "UPDATE products SET stock = 20");
  const resumed = await runProcess("order", { after: failed, resume: true });
  expect(resumed.logics[0].earlier).toBe(true);
  expect(resumed.result).toEqual({ parcel: "parcel-1" });
});

test("the receipt is sent again only if it surely did not go out", async () => {
  const body = { id: "A-1", email: "zoe@example.com", parcel: "parcel-1" };
  const refused = await runProcess("receipt", { body, fail: { mail: { times: 1 } } });
  expect(refused.mail).toMatchObject([{ subject: "Your order A-1" }]);

  const lost = await runProcess("receipt", { body, fail: { mail: { times: 1, inDoubt: true } } });
  expect(lost.logics[0].notRetried).toContain("unknown");
});
