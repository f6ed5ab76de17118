import { describe, expect, runLogic, runProcess, test } from "loc-host/test";

const hour = 3_600_000;
const send = (options) => runProcess("./recovery", { body: { method: "POST" }, ...options });

/** Gives the outcomes of the second logic's writes, in all its tries. */
function outcomes({ logics: [, logic] }) {
  return [...(logic.tries ?? []), logic].flatMap(({ writes = [] }) => writes.map((write) => write.outcome));
}

test("pauses take no time, and are listed", async () => {
  const task = await send({ http: { erp: [{ status: 503, times: 2 }, {}] } });
  expect(task.status).toBe("Complete");
  expect(task.pauses.map((pause) => Math.floor(pause / hour))).toEqual([1, 2]);
  expect(task.logics[1].tries.map((failed) => failed.error.message)).toEqual(["it answered 503", "it answered 503"]);
});

test("each try starts with the session of its checkpoint", async () => {
  const options = { body: { method: "POST" }, session: { count: 5 }, http: { erp: [{ status: 503, times: 1 }, {}] } };
  expect((await send(options)).session).toEqual({ count: 6 });
  expect((await runLogic("./recovery/2-send.js", options)).session).toEqual({ count: 5 });

  const twice = await runProcess(["./recovery/1-prepare.js", "./recovery/2-send.js", "./recovery/1-prepare.js"], options);
  expect(twice.session).toEqual({ count: 7 });
});

describe("a write has the outcome that the real agent gives it", () => {
  const http = { erp: {} };
  const database = { shop: { replies: [{ rows: [{ id: 1 }] }] } };
  const insert = "-- an order\nINSERT INTO orders DEFAULT VALUES RETURNING id";
  const lostCommit = { database: { operation: "commitTransaction", inDoubt: true } };

  test.each([
    ["200", { http }, ["done"]],
    ["404", { http: { erp: { status: 404 } } }, ["failed", "failed", "failed"]],
    ["503", { http: { erp: { status: 503 } } }, ["failed", "failed", "failed"]],
    ["500", { http: { erp: { status: 500 } } }, ["unknown"]],
    ["no answer in time", { http: { erp: { delay: 60_000 } }, timeout: 1500 }, ["unknown"]],
    ["no server", { http, fail: { http: "refused" } }, []],
    ["a lost answer", { http, fail: { http: { inDoubt: true } } }, ["unknown"]],
    ["a GET", { body: { method: "GET" }, http, fail: { http: { inDoubt: true } } }, []],
    ["a canned SELECT", { body: { sql: "SELECT id FROM orders FOR UPDATE" }, database }, []],
    ["a canned INSERT", { body: { sql: insert }, database }, ["done"]],
    ["a refused INSERT", { body: { sql: insert }, database, fail: { database: { times: 1 } } }, ["failed", "done"]],
    ["one in a transaction", { body: { sql: insert, transaction: true }, database, fail: { database: { operation: "query" } } }, []],
    ["a lost commit", { body: { sql: insert, transaction: true }, database, fail: lostCommit }, ["unknown"]],
  ])("%s", async (_name, options, expected) => {
    expect(outcomes(await send(options))).toEqual(expected);
  });
});

describe("resume", () => {
  const working = { erp: {} };

  test("goes on from the checkpoint, on the same payload", async () => {
    const failed = await send({ session: { count: 5, other: "kept" }, http: { erp: { status: 503 } } });
    const task = await runProcess("./recovery", { after: failed, resume: true, http: working });
    expect(task.logics).toMatchObject([{ ran: [], earlier: true }, { ran: ["run"] }]);
    expect(task.session).toEqual({ count: 6, other: "kept", marked: true });
    expect(task.calls.http).toMatchObject([{ method: "POST" }]);
  });

  test("of the first logic has the session that the test gave", async () => {
    const failed = await runLogic("./recovery/2-send.js", { body: { method: "POST" }, session: { count: 5 }, http: { erp: { status: 503 } } });
    const task = await runLogic("./recovery/2-send.js", { after: failed, resume: true, http: working });
    expect(task.session).toEqual({ count: 5, marked: true });
  });

  test("needs force after a write that may have taken effect", async () => {
    const after = await send({ http: { erp: { status: 500 } } });
    await expect(runProcess("./recovery", { after, resume: true })).rejects.toThrow('resume: "force"');
    expect((await runProcess("./recovery", { after, resume: "force", http: working })).status).toBe("Complete");
  });

  test("says why it is refused", async () => {
    const after = await send({ http: working });
    await expect(runProcess("./recovery", { after, resume: true })).rejects.toThrow("it is complete");
    await expect(runProcess("./recovery", { resume: true })).rejects.toThrow("needs after");
    await expect(runProcess("./recovery", { after, resume: "yes" })).rejects.toThrow('"force"');
    await expect(send({ after, resume: true })).rejects.toThrow("options.body cannot be given with resume");
  });
});
