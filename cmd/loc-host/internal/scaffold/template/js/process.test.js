import { expect, runLogic, runProcess, test } from "loc-host/test";

test("it greets by name", async () => {
  const task = await runProcess(".", { body: { name: "Ada" } });
  expect(task.result).toEqual({ greeting: "Hello, Ada!" });
});

test("a wrong name is refused, and logged once", async () => {
  const task = await runProcess(".", { body: { name: 7 } });
  expect(task.status).toBe("Complete with Error");
  expect(task.httpStatusCode).toBe(400);
  expect(task.result).toEqual({ errorMessage: "name must be some text", logicName: "1-read" });
  expect(task.logs).toHaveLength(1);
});

test("any other error is answered with 500, and without its message", async () => {
  const task = await runLogic("./aggregator.js", { error: new Error("boom") });
  expect(task.httpStatusCode).toBe(500);
  expect(JSON.stringify(task.result)).not.toContain("boom");
});
