import { expect, runLogic, runProcess, test } from "loc-host/test";

const row = { id: "007", name: " Example Tools ", email: "Sales@Tools.example" };

test("stores a tidied row once, however often it comes", async () => {
  const first = await runProcess(".", { body: row, database: { crm: {} } });
  const second = await runProcess(".", { body: row, after: first });
  expect(await second.query("crm", "SELECT * FROM customers")).toEqual([{ id: "007", name: "Example Tools", email: "sales@tools.example" }]);
});

test("refuses a row with no address", async () => {
  const task = await runProcess(".", { body: { ...row, email: "unknown" } });
  expect(task.error.message).toBe('"unknown" is no e-mail address');
});

test.each([["1-check", "Complete"], ["2-store", "Complete with Error"]])("assesses errors in %s as %s", async (logicName, status) => {
  const task = await runLogic("./_assess.ts", { body: { errors: [{ logicName, message: "boom" }] } });
  expect(task.status).toBe(status);
});
