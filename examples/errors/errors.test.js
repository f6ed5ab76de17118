import { describe, expect, runProcess, test } from "loc-host/test";
import lines from "./pass-through-session/lines.txt";

describe("catch and release", () => {
  const database = { rates: { replies: [{ sql: "FROM rates", rows: [{ rate: 1.25 }] }] } };

  test("gives the stored rate", async () => {
    const task = await runProcess("./catch-and-release", { database });
    expect(task.result).toEqual({ rate: 1.25, estimated: false });
  });

  test("estimates if the database fails", async () => {
    const task = await runProcess("./catch-and-release", { database, fail: { database: "down" } });
    expect(task).toMatchObject({ status: "Complete", result: { rate: 1.1, estimated: true } });
  });
});

test("halting on purpose pays nothing", async () => {
  const task = await runProcess("./halt-on-purpose", { body: { amount: 501 } });
  expect(task).toMatchObject({ httpStatusCode: 422, result: { paid: false }, logs: [{ message: "not paying" }] });
});

test("an error that is passed through the session skips only its line", async () => {
  const task = await runProcess("./pass-through-session", { body: lines });
  expect(task.result).toEqual({ values: [{ id: 1 }, { id: 3 }], skipped: [expect.stringMatching(/^line 2: /)] });
});

test("an error that is returned names its logic and task, and no more", async () => {
  const task = await runProcess("./return-the-error", { body: {} });
  expect(task.result).toEqual({ error: "the request could not be completed", logicName: "1-read", task: task.taskId });
});
