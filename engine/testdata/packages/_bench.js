import { ResultAgent } from "@fstnetwork/loc-logic-sdk";
import dayjs from "dayjs";
import * as z from "zod";
import { body } from "../bench/_body.js";

const Item = z.object({ code: z.string().min(1), count: z.number().int().positive(), price: z.number().int() });
const Buyer = z.object({ name: z.string(), email: z.string().email(), country: z.string().length(2) });
const Cart = z.object({ id: z.string(), created: z.string(), buyer: Buyer, items: z.array(Item) });

export async function run(ctx) {
  const { id, created } = Cart.parse(await body(ctx));
  ResultAgent.finalize({ id, due: dayjs(created).add(2, "week").toISOString() });
}
