import { parse, parseDocument, stringify } from "yaml";
import { cases } from "../parity/_cases.js";

export const run = cases({
  parse: () => parse("base: &b { a: 0x1f, c: [1.5, null] }\ncopy: *b\ntext: >\n  folded\n  line\n"),
  // The build for browsers gives a Uint8Array, and that for Node.js a Buffer.
  bytes: () => [...parse("!!binary YQ==")],
  stringify: () => stringify({ a: ["é", "1", { b: "x\ny" }] }),
  malformed: () => parseDocument("a: [1").errors.map((error) => error.message),
});
