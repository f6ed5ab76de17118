import { expect, runProcess, test } from "loc-host/test";

const setUp = () => runProcess("./setup", { database: { shop: {}, books: {} } });

test.each([
  { id: 1, email: "known@example.com", account: 100, copied: 2 },
  { id: 2, email: "new@example.com", account: 103, copied: 1 },
  { id: 3, email: "twice@example.com", account: 102, copied: 1 },
])("copies the orders of $email to account $account", async ({ id, email, account, copied }) => {
  const task = await runProcess("./copy", { after: await setUp(), body: { id, email } });
  expect(task.result).toEqual({ account, copied });
});

test("copies none of a customer's orders if the second fails", async () => {
  const fail = { database: { connection: "books", operation: "update", skip: 1 } };
  const task = await runProcess("./copy", { after: await setUp(), body: { id: 1, email: "known@example.com" }, fail });
  expect(task.status).toBe("Complete with Error");
  expect(await task.query("books", "SELECT * FROM entries")).toEqual([]);
});
