import { LoggingAgent as log, SessionStorageAgent as session } from "@fstnetwork/loc-logic-sdk";

const VAT = { AT: 0.2, CH: 0.081, NL: 0.21 };

export async function run() {
  const { id, buyer, items } = await session.get("cart");
  const amounts = items.map(({ code, count, price }) => ({ code, amount: count * price }));
  const subtotal = amounts.reduce((sum, { amount }) => sum + amount, 0);
  const vat = Math.round(subtotal * VAT[buyer.country]);
  log.info(`${id} comes to ${subtotal + vat}`);
  await session.putJson("bill", { id, amounts, subtotal, vat, due: subtotal + vat });
}

export async function handleError() {}
