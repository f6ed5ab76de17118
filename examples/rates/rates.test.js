import { expect, runProcess, test } from "loc-host/test";

const body = { cents: 1000, currencies: ["GBP", "USD"] };
const pounds = { path: "/rates/GBP", body: { rate: 0.8 } };

test("converts at the bank's rates", async () => {
  const task = await runProcess("./convert", { body, http: { bank: [pounds, { path: "/rates/USD", body: { rate: 1.2 } }] } });
  expect(task.result).toEqual({ GBP: 800, USD: 1200 });
  expect(task.calls.http).toHaveLength(2);
});

test("says which rate the bank lacks", async () => {
  const task = await runProcess("./convert", { body, http: { bank: [pounds, { status: 404 }] } });
  expect(task.error.message).toBe("the bank answered 404 for USD");
});

test("the bank knows no yen", async () => {
  const task = await runProcess("./bank", { params: { currency: "JPY" } });
  expect(task.httpStatusCode).toBe(404);
});
