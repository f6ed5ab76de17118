import { ResultAgent, type GenericContext } from "@fstnetwork/loc-logic-sdk";

const perEuro = new Map<string, number>([["GBP", 0.85], ["USD", 1.1]]);

export async function run(ctx: GenericContext): Promise<void> {
  const rate = perEuro.get((await ctx.payload()).http.request.params.currency ?? "");
  ResultAgent.finalize({ rate }).httpStatusCode(rate ? 200 : 404);
}
