import type { GenericContext } from "@fstnetwork/loc-logic-sdk";

// The _ keeps this file off the railway. With --assess it runs once, with the summary as its body.
export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const summary: { errors: { logicName: string; message: string }[] } = JSON.parse(new TextDecoder().decode(request.data));

  // A few bad rows are expected, but a failure of the database is not.
  const storing = summary.errors.find((error) => error.logicName === "2-store");
  if (storing) throw new Error(`customers could not be stored: ${storing.message}`);
}
