import { attempt } from "../_attempt.js";
import * as all from "./index.js";
import { RATE, fallback, legacy, withRate } from "./index.js";

export const readAll = () => [() => RATE, () => withRate(2), () => fallback, () => legacy, () => Object(all).RATE].map(attempt);
export const readEarly = readAll();
