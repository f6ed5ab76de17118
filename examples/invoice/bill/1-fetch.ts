import { EventAgent, HttpAgent, SessionStorageAgent, type GenericContext } from "@fstnetwork/loc-logic-sdk";

export async function run(ctx: GenericContext): Promise<void> {
  const id = (await ctx.payload()).http.request.params.id ?? "";
  const response = await (await HttpAgent.acquire("shop")).fetch(`/orders/${encodeURIComponent(id)}`);
  if (!response.ok) throw new Error(`the shop answered ${response.status} for the order ${id}`);
  await SessionStorageAgent.putJson("order", await response.json());
  await EventAgent.emit([{ labelName: "fetched", sourceDID: "shop", targetDID: `order ${id}` }]);
}
