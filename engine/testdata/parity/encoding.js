import { cases } from "./_cases.js";

const bytes = (...values) => new Uint8Array(values);
const points = (text) => [...text].map((char) => char.codePointAt(0).toString(16));
const decode = (data, ...settings) => points(new TextDecoder(...settings).decode(data));

function streamed(label, chunks) {
  const decoder = new TextDecoder(label);
  return [...chunks.map((chunk) => points(decoder.decode(bytes(...chunk), { stream: true }))), points(decoder.decode())];
}

export const run = cases({
  encode: () => [...new TextEncoder().encode("aé€😀")],
  "encode half a pair": () => [...new TextEncoder().encode("\ud83d")],
  "encode what is no string": () => [new TextEncoder().encode().length, [...new TextEncoder().encode(12)]],
  encodeInto: () => {
    const room = new Uint8Array(6);
    return [new TextEncoder().encodeInto("a😀€", room), [...room]];
  },
  decode: () => decode(bytes(0x61, 0xc3, 0xa9, 0xf0, 0x9f, 0x98, 0x80)),
  "decode nothing": () => new TextDecoder().decode(),
  "decode a buffer and views": () => {
    const all = bytes(0x61, 0x62, 0x63, 0x64);
    return [all.buffer, all.subarray(1, 3), new DataView(all.buffer, 2), new Uint16Array(all.buffer, 2)].map((data) => decode(data));
  },
  "decode a string": () => decode("text"),
  "byte order mark": () => [decode(bytes(0xef, 0xbb, 0xbf, 0x61)), decode(bytes(0xef, 0xbb, 0xbf, 0x61), "utf-8", { ignoreBOM: true })],
  "bad bytes": () => decode(bytes(0x61, 0xff, 0xe2, 0x82, 0x62, 0xed, 0xa0, 0x80, 0xf0, 0x9f)),
  fatal: () => decode(bytes(0xff), "utf-8", { fatal: true }),
  "fatal with a real replacement character": () => decode(bytes(0xef, 0xbf, 0xbd), "utf-8", { fatal: true, ignoreBOM: true }),
  labels: () => ["UTF8", " latin1 ", "utf-16", "sjis"].map((label) => new TextDecoder(label).encoding),
  "unknown label": () => new TextDecoder("klingon"),
  "utf-16": () => [decode(bytes(0xff, 0xfe, 0x3d, 0xd8, 0, 0xde), "utf-16le"), decode(bytes(0, 0x61), "utf-16be")],
  "other encodings": () => [decode(bytes(0xe9), "latin1"), decode(bytes(0xa4, 0xa4), "big5"), decode(bytes(0x82, 0xa0), "shift_jis")],
  stream: () => streamed("utf-8", [[0xef, 0xbb], [0xbf, 0x61, 0xf0, 0x9f], [0x98], [0x80, 0xe2]]),
});
