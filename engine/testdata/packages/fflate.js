import { gunzipSync, gzipSync, strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { cases } from "../parity/_cases.js";

const bytes = strToU8("Zoë ".repeat(50));

export const run = cases({
  gzip: () => [[...gzipSync(bytes, { mtime: 0 })], strFromU8(gunzipSync(gzipSync(bytes)))],
  zip: () => strFromU8(unzipSync(zipSync({ "a/é.txt": bytes }))["a/é.txt"]),
});
