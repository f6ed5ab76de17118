import { expect, runProcess, test } from "loc-host/test";

test("totals each file of the inbox", async () => {
  const drop = { "inbox/a.csv": "item,cents\ntea,450\npot,2900\n", "inbox/old/b.csv": "item,cents\ntea,1\n" };
  const task = await runProcess(".", { files: { drop } });
  expect(task.files.drop).toEqual({ ...drop, "out/totals.json": '{"a.csv":3350}' });
});

test("writes nothing if a line has no amount", async () => {
  const drop = { "inbox/a.csv": "item,cents\ntea\n" };
  const task = await runProcess(".", { files: { drop } });
  expect(task.error.message).toBe("a.csv has a line with no amount");
  expect(task.files.drop).toEqual(drop);
});
