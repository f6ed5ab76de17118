import Ajv from "ajv";
import addFormats from "ajv-formats";
import { cases } from "../parity/_cases.js";

const validate = addFormats(new Ajv({ allErrors: true, useDefaults: true })).compile({
  type: "object",
  required: ["email", "lines"],
  additionalProperties: false,
  properties: {
    email: { type: "string", format: "email" },
    site: { type: "string", format: "uri" },
    placed: { type: "string", format: "date-time" },
    name: { type: "string", pattern: "^\\p{Lu}\\p{L}+$", maxLength: 4 },
    currency: { enum: ["EUR", "USD"], default: "EUR" },
    lines: { type: "array", uniqueItems: true, items: { $ref: "#/definitions/line" } },
  },
  definitions: { line: { type: "object", properties: { quantity: { type: "integer", minimum: 1 } } } },
});
const check = (value) => [validate(value), value, validate.errors];

export const run = cases({
  valid: () => check({ email: "a@example.com", site: "https://example.com/a?b", placed: "2027-03-28T02:30:00Z", name: "Zoë", lines: [{ quantity: 1 }] }),
  invalid: () => check({ email: "a", site: "no uri", placed: "2027-02-30T00:00:00Z", name: "zoë 😀", lines: [{ quantity: 0 }, { quantity: 0 }], more: 1 }),
  "a wrong schema": () => new Ajv().compile({ type: "text" }),
});
