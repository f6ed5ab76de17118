import { EventAgent, Mail, MailAgent, ResultAgent, SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import type { Invoice, Order } from "../order";

// The mail goes last, as it is the one step that cannot be repeated without harm.
export async function run(): Promise<void> {
  const { id, customer } = (await SessionStorageAgent.get<Order>("order"))!;
  const { path, text } = (await SessionStorageAgent.get<Invoice>("invoice"))!;
  const mail = new Mail.Mail()
    .setSender("shop@example.com", "The Shop")
    .setReceivers(customer.email, customer.name)
    .setSubject(`Your invoice for ${id}`)
    .setBody(text);
  await (await MailAgent.acquire("post")).send(mail);
  await EventAgent.emit([{ labelName: "mailed", sourceDID: path, targetDID: customer.email }]);
  ResultAgent.finalize({ invoice: path, sentTo: customer.email });
}
