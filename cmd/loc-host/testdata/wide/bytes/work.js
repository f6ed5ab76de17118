import { answering } from "../_work.js";

// Fills a byte array, sends it through base64, and works out its Adler-32 byte by byte.
export const run = answering((length) => {
  const bytes = new Uint8Array(length).map((_, i) => i * 7);
  let low = 1;
  let high = 0;
  for (const byte of Buffer.from(Buffer.from(bytes).toString("base64"), "base64")) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high * 65536 + low;
});
