import { HttpAgent, ResultAgent, type GenericContext, type HttpAgentClient } from "@fstnetwork/loc-logic-sdk";

export async function run(ctx: GenericContext): Promise<void> {
  const body = new TextDecoder().decode((await ctx.payload()).http.request.data);
  const { cents, currencies }: { cents: number; currencies: string[] } = JSON.parse(body);
  const bank = await HttpAgent.acquire("bank");
  const prices = currencies.map(async (currency) => [currency, Math.round(cents * (await rateOf(bank, currency)))]);
  ResultAgent.finalize(Object.fromEntries(await Promise.all(prices)));
}

async function rateOf(bank: HttpAgentClient, currency: string): Promise<number> {
  const response = await bank.fetch(`/rates/${encodeURIComponent(currency)}`, { signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(`the bank answered ${response.status} for ${currency}`);
  return (await response.json()).rate;
}
