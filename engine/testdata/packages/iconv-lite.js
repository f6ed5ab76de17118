import iconv from "iconv-lite";
import { cases } from "../parity/_cases.js";

export const run = cases({
  "there and back": () => [["win1252", "é€"], ["shift_jis", "日本"], ["utf16be", "é😀"], ["utf8", "é"]].map(([name, text]) => {
    const bytes = iconv.encode(text, name);
    return [[...bytes], iconv.decode(bytes, name)];
  }),
});
