import { expect, runProcess, test } from "loc-host/test";

const order = { id: "A-1", customer: { name: "Zoë", email: "zoe@example.com" }, lines: [{ item: "Teapot", cents: 2400 }] };
const options = { params: { id: "A-1" }, http: { shop: [{ path: "/orders/A-1", body: order }] }, files: { archive: {} } };

test("files the invoice and mails it", async () => {
  const task = await runProcess("bill", options);
  expect(task.files.archive["out/A-1.txt"]).toBe("Teapot: 24.00\nTotal: 24.00\n");
  expect(task.mail[0].subject).toBe("Your invoice for A-1");
  expect(task.events.length).toBe(3);
});

test("sends no mail if the invoice cannot be filed", async () => {
  const task = await runProcess("bill", { ...options, fail: { files: "the disk is full" } });
  expect(task.error.message).toContain("the disk is full");
  expect(task.mail).toEqual([]);
});
