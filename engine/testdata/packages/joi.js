import Joi from "joi";
import { cases } from "../parity/_cases.js";

const schema = Joi.object({ email: Joi.string().email().required(), count: Joi.number().integer().min(1), due: Joi.date().iso(), site: Joi.string().uri() });

export const run = cases({
  valid: () => schema.validate({ email: "a@example.com", count: "2", due: "2024-02-29", site: "https://shop.example" }),
  invalid: () => schema.validate({ email: "a", count: 0.5, extra: 1 }, { abortEarly: false }).error.message,
});
