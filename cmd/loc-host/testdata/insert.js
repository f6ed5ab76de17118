import { DatabaseAgent } from "@fstnetwork/loc-logic-sdk";

export async function run(ctx) {
  const { id, email } = JSON.parse(new TextDecoder().decode((await ctx.payload()).http.request.data));
  const db = await DatabaseAgent.acquire("db");
  await db.execute("INSERT INTO loc_host_bench (id, email) VALUES (?, ?)", [id, email]);
}
