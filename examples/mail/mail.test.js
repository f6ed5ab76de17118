import { expect, runProcess, test } from "loc-host/test";

const body = { name: "Ada", email: "ada@example.com" };

test("welcomes the customer", async () => {
  const task = await runProcess(".", { body });
  expect(task.mail).toMatchObject([{ receivers: [{ address: "ada@example.com", name: "Ada" }], subject: "Welcome, Ada" }]);
});

test("does not say that it sent what the server refused", async () => {
  const task = await runProcess(".", { body, fail: { mail: "the mailbox is full" } });
  expect(task).toMatchObject({ status: "Complete with Error", result: null, mail: [] });
});
