import { dump, load } from "js-yaml";
import { cases } from "../parity/_cases.js";

export const run = cases({
  load: () => load("a: &x [1, '007', 1.5e3, ~]\nb: *x\nc: |\n  Zoë\n  😀\n"),
  dump: () => dump({ text: "two\nlines", list: [{ yes: "no" }], n: 1e21 }),
  wrong: () => load("a: [1"),
});
