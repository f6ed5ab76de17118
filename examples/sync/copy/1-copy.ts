import { DatabaseAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";

interface Account {
  id: number;
  closed: number;
}

// Each input is one customer of the shop. Their orders are copied to the books, all or none.
export async function run(ctx: GenericContext): Promise<void> {
  const { request } = (await ctx.payload()).http;
  const { id, email }: { id: number; email: string } = JSON.parse(new TextDecoder().decode(request.data));
  const shop = await DatabaseAgent.acquire("shop");
  const books = await DatabaseAgent.acquire("books");
  await books.beginTransaction();

  // Without these hooks, no match or several would fail the input, and say what was searched for.
  const account = await books.lookup<Account, Account, Account | undefined>("accounts", { email }, {
    onNoMatch: async () => (await books.query<Account>("INSERT INTO accounts (email) VALUES (?) RETURNING *", [email])).rows[0],
    onMultipleFound: (accounts) => accounts.find(({ closed }) => !closed),
  });
  if (!account) throw new Error(`every account of ${email} is closed`);

  let copied = 0;
  for await (const order of shop.loop("orders", { customer: id })) {
    copied += await books.update("entries", { order_id: order.id }, { account: account.id, cents: order.cents }, { insert: true });
  }
  await books.commitTransaction();
  ResultAgent.finalize({ account: account.id, copied });
}
