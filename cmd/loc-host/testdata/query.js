import { DatabaseAgent, LogicVariable, ResultAgent } from "@fstnetwork/loc-logic-sdk";

export async function run() {
  const db = await DatabaseAgent.acquire("db");
  ResultAgent.finalize((await db.query(LogicVariable.get("query"))).rows.length);
}
