import { expect, runProcess, test } from "loc-host/test";

test("counts from one task to the next", async () => {
  const first = await runProcess(".");
  const second = await runProcess(".", { after: first });
  expect([first.result, second.result]).toEqual([{ visits: 1 }, { visits: 2 }]);
});

test("goes on from the stored count", async () => {
  const task = await runProcess(".", { localStorage: { visits: 41 } });
  expect(task.localStorage).toEqual({ visits: 42 });
});
