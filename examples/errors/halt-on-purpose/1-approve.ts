import type { GenericContext } from "@fstnetwork/loc-logic-sdk";
import { Refusal } from "./refusal";

const LIMIT = 500;

export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const { amount } = JSON.parse(new TextDecoder().decode(request.data));
  if (!(amount <= LIMIT)) throw new Refusal(`a refund of ${amount} is over the limit of ${LIMIT}`);
}
