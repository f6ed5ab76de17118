import { Mail, MailAgent, ResultAgent, type GenericContext, type Retry } from "@fstnetwork/loc-logic-sdk";

// It is not idempotent, so a mail that may have gone out is not sent again.
export const retry: Retry = { times: 2, pause: "500ms" };

export async function run(ctx: GenericContext): Promise<void> {
  const { id, email, parcel } = JSON.parse(new TextDecoder().decode((await ctx.payload()).http.request.data));
  const mail = new Mail.Mail()
    .setSender("shop@example.com", "The Shop")
    .setReceivers(email)
    .setSubject(`Your order ${id}`)
    .setBody(`It is on its way, as ${parcel}.`);
  await (await MailAgent.acquire("post")).send(mail);
  ResultAgent.finalize({ sentTo: email });
}
