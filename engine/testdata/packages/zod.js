import { z } from "zod";
import { cases } from "../parity/_cases.js";

const Order = z.object({
  id: z.uuid(),
  email: z.email(),
  site: z.url().optional(),
  placed: z.iso.datetime({ offset: true }).transform((text) => new Date(text)),
  lines: z.array(z.object({ sku: z.string().trim().min(1), quantity: z.coerce.number().int().positive() })).nonempty(),
  payment: z.discriminatedUnion("kind", [z.object({ kind: z.literal("card") }), z.object({ kind: z.literal("bank"), iban: z.string() })]),
});
const order = {
  id: "123e4567-e89b-42d3-a456-426614174000", email: "zoe@example.com", site: "https://bücher.example/a b?c=d",
  placed: "2027-03-28T02:30:00+02:00", lines: [{ sku: " A ", quantity: "2" }], payment: { kind: "card" },
};
const accepts = (schema, ...values) => values.map((value) => schema.safeParse(value).success);

export const run = cases({
  valid: () => Order.parse(order),
  invalid: () => Order.safeParse({ ...order, email: "zoe", site: "no url", lines: [{ sku: "", quantity: 0.5 }], payment: {} }).error.issues,
  thrown: () => { try { return Order.parse({}); } catch (error) { return [error instanceof Error, error.name, z.prettifyError(error)]; } },
  async: () => z.string().refine(async (text) => text.length > 3, "short").safeParseAsync("ab").then(({ error }) => error.issues),
  emoji: () => accepts(z.emoji(), "😀", "👩‍🎨", "a"),
  formats: () => [accepts(z.ipv6(), "::1", "1"), accepts(z.base64(), "YQ==", "a"), accepts(z.iso.duration(), "P1DT2H", "1d"), accepts(z.jwt(), "a.b.c")],
  "JSON Schema": () => z.toJSONSchema(Order, { io: "input" }),
});
