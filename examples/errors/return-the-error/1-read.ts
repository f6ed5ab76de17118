import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";

// No handleError is needed here: the error goes on to the next logic that has one.
export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const customer = JSON.parse(new TextDecoder().decode(request.data));
  await SessionStorageAgent.putString("city", customer.address.city);
}
