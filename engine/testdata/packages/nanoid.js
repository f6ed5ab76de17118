import { customAlphabet, nanoid } from "nanoid";
import { cases } from "../parity/_cases.js";

export const run = cases({
  ids: () => [/^[\w-]{21}$/.test(nanoid()), nanoid() === nanoid(), /^[abc]{8}$/.test(customAlphabet("abc", 8)())],
});
