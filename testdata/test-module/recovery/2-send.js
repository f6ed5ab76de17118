import { DatabaseAgent, HttpAgent, ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";

export const retry = { times: 2, pause: "1h", maxPause: "9h" };

// The request says what to do. Only the first try marks the session.
export async function run(ctx) {
  const { method, sql, transaction } = JSON.parse(new TextDecoder().decode((await ctx.payload()).http.request.data));
  if (ctx.task.attempt === 1) await SessionStorageAgent.putJson("marked", true);
  if (sql) {
    const db = await DatabaseAgent.acquire("shop");
    if (transaction) await db.beginTransaction();
    await db.query(sql);
    if (transaction) await db.commitTransaction();
  } else {
    const response = await (await HttpAgent.acquire("erp")).fetch("/", { method });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
  }
  ResultAgent.finalize(ctx.task.idempotencyKey);
}
