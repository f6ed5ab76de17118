import { EventAgent, FileStorageAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { Invoice, Order } from "../order";

export async function run(): Promise<void> {
  const { id, lines } = (await SessionStorageAgent.get<Order>("order"))!;
  const total = { item: "Total", cents: lines.reduce((sum, { cents }) => sum + cents, 0) };
  const invoice: Invoice = {
    path: `out/${encodeURIComponent(id)}.txt`,
    text: [...lines, total].map(({ item, cents }) => `${item}: ${(cents / 100).toFixed(2)}\n`).join(""),
  };
  await (await FileStorageAgent.acquire("archive")).simplePut(invoice.path, invoice.text, { ensureDir: true });
  await SessionStorageAgent.putJson("invoice", invoice);
  await EventAgent.emit([{ labelName: "invoiced", sourceDID: `order ${id}`, targetDID: invoice.path }]);
}
