import { expect, runLogic, runProcess, test } from "loc-host/test";

test("greets by name", async () => {
  const task = await runProcess(".", { body: { name: "Ada" } });
  expect(task.result).toEqual({ greeting: "Hello, Ada!" });
});

test("greets the world if there is no body", async () => {
  const task = await runLogic("./1-greet.js");
  expect(task.session).toEqual({ greeting: "Hello, world!" });
});

test("answers a body that is no JSON with 400", async () => {
  const task = await runProcess(".", { body: "{" });
  expect(task).toMatchObject({ result: { error: "the body must be JSON" }, httpStatusCode: 400 });
});

test("answers any other error with 500", async () => {
  const task = await runLogic("./aggregator.js", { error: new Error("boom") });
  expect(task).toMatchObject({ result: { error: "the request could not be completed" }, httpStatusCode: 500 });
});
