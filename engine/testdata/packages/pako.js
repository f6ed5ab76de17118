import { gzip, ungzip } from "pako";
import { cases } from "../parity/_cases.js";

const text = "Zoë 😀 ".repeat(500);

export const run = cases({
  gzip: () => Buffer.from(gzip(text)).toString("base64"),
  back: () => new TextDecoder().decode(ungzip(gzip(text))) === text,
});
