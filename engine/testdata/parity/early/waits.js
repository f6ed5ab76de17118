import { attempt } from "../_attempt.js";

export const whileWaiting = await Promise.resolve().then(() => attempt(() => ready));
const ready = true;
