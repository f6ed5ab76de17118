import JSZip from "jszip";
import { cases } from "../parity/_cases.js";

export const run = cases({
  "there and back": async () => {
    const zip = new JSZip().file("é.txt", "Zoë ".repeat(50), { date: new Date(1e12) });
    const bytes = await zip.generateAsync({ type: "nodebuffer", compression: "DEFLATE" });
    return [bytes.toString("base64"), await (await JSZip.loadAsync(bytes)).file("é.txt").async("string")];
  },
});
