import { Mail, MailAgent, ResultAgent, type GenericContext } from "@fstnetwork/loc-logic-sdk";

export async function run(ctx: GenericContext): Promise<void> {
  const body = new TextDecoder().decode((await ctx.payload()).http.request.data);
  const { name, email }: { name: string; email: string } = JSON.parse(body);
  const mail = new Mail.Mail()
    .setSender("shop@example.com", "The Shop")
    .setReceivers(email, name)
    .setSubject(`Welcome, ${name}`)
    .setBody(`Hello ${name},\n\nyour account is ready.\n`);
  await (await MailAgent.acquire("post")).send(mail);
  ResultAgent.finalize({ sent: email });
}
