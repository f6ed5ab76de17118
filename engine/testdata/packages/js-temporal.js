import { Intl, Temporal } from "@js-temporal/polyfill";
import { cases } from "../parity/_cases.js";
import { temporalCases } from "./_temporal.js";

export const run = cases(temporalCases({ Temporal, Intl }));
