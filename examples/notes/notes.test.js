import { beforeEach, expect, runProcess, test } from "loc-host/test";

const note = { id: 1, title: "Tea", tags: "shop today" };
let added;

beforeEach(async () => {
  added = await runProcess("./add", { body: { title: "Tea", tags: ["shop", "today"] }, database: { notes: {} } });
});

test("a note is added", () => {
  expect(added).toMatchObject({ result: note, httpStatusCode: 201, httpHeaders: { Location: ["/notes/1"] } });
});

test("it is then listed and shown", async () => {
  expect((await runProcess("./list", { after: added })).result).toEqual([note]);
  expect((await runProcess("./show", { after: added, params: { id: 1 } })).result).toMatchObject(note);
  expect((await runProcess("./show", { after: added, params: { id: 2 } })).httpStatusCode).toBe(404);
});

test("tidying removes only old notes", async () => {
  await added.query("notes", "INSERT INTO notes (title, tags, created) VALUES ('Old', '', 0)");
  const task = await runProcess("./tidy", { after: added, event: true });
  expect(await task.query("notes", "SELECT title FROM notes")).toEqual([{ title: "Tea" }]);
});
