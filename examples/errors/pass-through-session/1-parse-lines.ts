import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";

// One bad line should not stop the others, so its error is kept for the aggregator.
export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const values: unknown[] = [];
  const failures: { line: number; error: unknown }[] = [];
  for (const [index, line] of new TextDecoder().decode(request.data).split(/\r?\n/).entries()) {
    try {
      if (line !== "") values.push(JSON.parse(line));
    } catch (error) {
      failures.push({ line: index + 1, error }); // a stored error keeps its name, message and stack
    }
  }
  await SessionStorageAgent.putJson("values", values);
  await SessionStorageAgent.putJson("failures", failures);
}
