import { date, number, object, string } from "yup";
import { cases } from "../parity/_cases.js";

const schema = object({ email: string().email().required(), count: number().integer().min(1), due: date() });

export const run = cases({
  valid: () => schema.validate({ email: "a@example.com", count: "2", due: "2024-02-29T10:00:00-05:00" }),
  invalid: () => schema.validate({ email: "a", count: 0.5 }, { abortEarly: false }).catch((error) => error.errors),
});
