import { createHmac } from "node:crypto";
import Stripe from "stripe";
import { cases } from "../parity/_cases.js";

const payload = '{"id":"evt_1","type":"invoice.paid"}';
const header = `t=1,v1=${createHmac("sha256", "secret").update(`1.${payload}`).digest("hex")}`;
const check = (secret) => new Stripe("sk_test_none").webhooks.constructEventAsync(payload, header, secret, Infinity);

export const run = cases({
  signed: () => check("secret"),
  forged: () => check("other").catch((error) => error.type),
});
