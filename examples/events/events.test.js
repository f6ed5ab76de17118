import { expect, runProcess, test } from "loc-host/test";

test("finds the order that was placed and then packed", async () => {
  const task = await runProcess(".");
  expect(task.events).toMatchObject([{ labelName: "Order placed" }, { labelName: "Order packed" }]);
  expect(task.result).toEqual({ events: 2, packed: ["order-1"] });
});

test("counts an earlier order that was never packed, but does not list it", async () => {
  const task = await runProcess(".", { events: [{ labelName: "Order placed", sourceDID: "Ada", targetDID: "order-0" }] });
  expect(task.result).toEqual({ events: 3, packed: ["order-1"] });
});
