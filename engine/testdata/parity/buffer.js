import { cases } from "./_cases.js";

const encodings = ["utf8", "utf16le", "latin1", "ascii", "hex", "base64", "base64url"];
const hex = (text) => Buffer.from(text, "hex");

// Gives what the call returns, or its error's name and code, for each of the inputs.
function each(inputs, call) {
  return inputs.map((input) => {
    try {
      const result = call(input);
      return Buffer.isBuffer(result) ? `<${result.toString("hex")}>` : typeof result === "bigint" ? `${result}n` : result;
    } catch (error) {
      return `${error.name} ${error.code}`;
    }
  });
}

// A fixed sequence of lists of up to 11 of the items.
function samples(items, count) {
  let state = 1;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  return Array.from({ length: count }, () => Array.from({ length: below(12) }, () => items[below(items.length)]));
}

const orders = (kinds) => kinds.flatMap((kind) => [`${kind}LE`, `${kind}BE`]);
const fixed = ["Int8", "UInt8", "Uint8", ...orders(["Int16", "UInt16", "Uint16", "Int32", "UInt32", "Uint32", "Float", "Double"])];
const big = orders(["BigInt64", "BigUInt64", "BigUint64"]);
const variable = orders(["Int", "UInt", "Uint"]);

function written(method, ...args) {
  const buffer = Buffer.alloc(9);
  return [buffer[method](...args), buffer.toString("hex")];
}

export const run = cases({
  "is a Uint8Array": () => {
    const buffer = Buffer.from("abc");
    return [buffer instanceof Uint8Array, buffer instanceof Buffer, buffer.constructor.name, Object.prototype.toString.call(buffer),
      ArrayBuffer.isView(buffer), [...buffer], Object.keys(buffer), `${buffer}`, buffer + "d", new TextDecoder().decode(buffer)];
  },
  "inherited methods": () => each([(b) => b.map((x) => x + 1), (b) => b.filter((x) => x > 1), (b) => b.reverse(), (b) => b.join("-"),
    (b) => b.at(-1), (b) => Uint8Array.prototype.slice.call(b, 1), () => Buffer.of(1, 2)], (call) => call(hex("010203"))),
  "takes properties": () => [Object.assign(hex("01"), { note: 1, write: 2 }).write, typeof hex("01").write, hex("01").readInt8LE, hex("01").readInt16],
  isBuffer: () => [hex("01"), new Uint8Array(1), "a", null, undefined, {}].map(Buffer.isBuffer),
  isEncoding: () => [...encodings, "UTF-8", "ucs-2", "binary", "utf16", "", null, 1].map(Buffer.isEncoding),
  from: () => each([[1, 256, -1, 1.9, "7", "x", null], new Uint16Array([1, 258]), hex("0102"), { length: 2, 0: 5 }, { length: "2" }, { length: -1 },
    { type: "Buffer", data: [1, 2] }, new String("ab"), { [Symbol.toPrimitive]: () => "ab" }, new DataView(new ArrayBuffer(2)), [], "",
    1, null, undefined, {}, true, new Set([1])], (value) => Buffer.from(value)),
  "from as a callback": () => ["a", "b"].map(Buffer.from),
  "from with an encoding": () => each(["HEX", "", null, "utf-32"], (name) => Buffer.from("61", name)),
  "from copies a view, and shares an ArrayBuffer": () => {
    const bytes = new Uint8Array([1, 2, 3, 4]);
    const made = [Buffer.from(bytes), Buffer.from(bytes.buffer), Buffer.from(bytes.buffer, 1), Buffer.from(bytes.buffer, 1, 2)];
    bytes[1] = 9;
    return made;
  },
  "from past an ArrayBuffer's end": () => Buffer.from(new ArrayBuffer(2), 1, 2),
  "old constructor": () => each([() => new Buffer("ab"), () => Buffer("61", "hex"), () => new Buffer(2), () => new Buffer([1])], (make) => make()),
  alloc: () => each([[0], [2], [2.9], [3, 257], [5, "ab"], [3, "YQ==", "base64"], [3, hex("0102")], [2, ""], [2, "zz", "hex"], [-1], [NaN], ["2"], []],
    (args) => Buffer.alloc(...args)),
  allocUnsafe: () => [Buffer.allocUnsafe(3).length, Buffer.allocUnsafeSlow(3).length],
  concat: () => each([[[]], [[], 2], [[hex("01"), new Uint8Array([2, 3])]], [[hex("0102")], 1], [[hex("01")], 3], [[hex("01")], -1], [["a"]], ["a"],
    [[new Uint16Array(1)]]], (args) => Buffer.concat(...args)),
  byteLength: () => each([...encodings, "unknown", undefined], (name) => ["", "aé€😀\ud800", "YQ==", "abc"].map((text) => Buffer.byteLength(text, name))),
  "byteLength of bytes": () => each([hex("0102"), new ArrayBuffer(3), new Uint32Array(2), 1, null], Buffer.byteLength),
  "text to bytes": () => encodings.slice(0, 4).map((name) => each(["aé€😀", "\ud800a\udc00", "\ufeffa"], (text) => Buffer.from(text, name))),
  "malformed hex": () => each(samples([..."0123456789abcdefABCDEF g"], 100), (text) => hex(text.join(""))),
  "malformed base64": () => each(samples([..."ABab01+/-_= \n!é"], 300), (text) => Buffer.from(text.join(""), "base64")),
  "any bytes to text": () => samples([0, 0x41, 0x80, 0x90, 0xa0, 0xbb, 0xbf, 0xc0, 0xc3, 0xd8, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xff], 150)
    .map((bytes) => encodings.map((name) => Buffer.from(bytes).toString(name))),
  "toString keeps a byte order mark": () => hex("efbbbf61").toString().length,
  toString: () => each([[undefined, 1], ["utf8", 1, 3], ["utf8", -1, 99], ["utf8", 3, 1], ["utf8", "1", 2.9], ["utf8", NaN, null], ["utf8", 0, Infinity], ["x"], [null]],
    (args) => Buffer.from("abcd").toString(...args)),
  toJSON: () => [hex("01ff"), hex(""), Buffer.from(JSON.parse(JSON.stringify(hex("01ff"))))],
  write: () => each([["ab"], ["ab", 8], ["abc", 1, 2], ["6162", "hex"], ["6162", 1, "hex"], ["6162", 1, 1, "hex"], ["€€", 4], ["😀", 6], ["abc", 4, "utf16le"],
    ["a", 9], ["a", 10], ["a", -1], ["a", 0.5], ["a", 0, 10], ["a", "x"], [1]], (args) => written("write", ...args)),
  fill: () => each([[1], [-1], [true], [], ["é"], ["ab", 1], ["ab", 1, 4], ["6162", "hex"], ["6162", 2, "hex"], [hex("0102"), 1], [1, 3, 2], [1, 9], [1, -1], [1, 0, 6],
    [hex("")], ["a", "x"]], (args) => Buffer.alloc(5, 7).fill(...args)),
  "slice and subarray share memory": () => ["slice", "subarray"].map((method) => {
    const whole = hex("01020304");
    whole[method](1, 3).fill(9);
    return each([[], [1], [-2], [1, -1], [3, 1], [0, 99]], (args) => whole[method](...args));
  }),
  copy: () => each([[], [1], [1, 2], [0, 1, 2], [9], [0, 3], [0, 4], [-1], [0, 0, 99], ["1", 1.5], [0, 2, 1]], (args) => {
    const target = Buffer.alloc(3);
    return [hex("010203").copy(target, ...args), ...target];
  }),
  "copy onto itself": () => each([hex("01020304")], (buffer) => buffer.copy(buffer, 1) && buffer),
  equals: () => each([hex("0102"), hex("01"), new Uint8Array([1, 2]), "a"], (other) => hex("0102").equals(other)),
  compare: () => each([[], [1], [0, 1, 0, 1], [0, 0], [0, 2, 2], [5], [0, 3], [-1]], (args) => hex("0102").compare(hex("0103"), ...args)),
  sort: () => [hex("02"), hex("0101"), hex(""), hex("01")].sort(Buffer.compare),
  search: () => ["indexOf", "lastIndexOf", "includes"].map((method) => ["bc", "", "é", "z", 98, 354.5, Buffer.from("ca"), {}].map((value) =>
    each([undefined, 0, 2, 4, -4, -99, 99, null, NaN, 1.9, "latin1"], (offset) => Buffer.from("abcabcé")[method](value, offset)))),
  "search in UTF-16": () => ["indexOf", "lastIndexOf"].map((method) => each(["a", "\u6100", "z"], (text) => Buffer.from("a\u6100aa", "utf16le")[method](text, "utf16le"))),
  swap: () => ["swap16", "swap32", "swap64"].map((method) => each(["0102030405060708", "010203", ""], (text) => hex(text)[method]())),
  "read numbers": () => [...fixed, ...big].map((kind) => each([undefined, 1, 8, 9, -1, 0.5, "0", NaN, 2 ** 63, null], (offset) => hex("fe0182037405f60788")[`read${kind}`](offset))),
  "read from too few bytes": () => each([hex("01")], (buffer) => buffer.readInt16LE()),
  "read numbers of any width": () => variable.map((kind) => each([[0, 1], [0, 3], [1, 6], [4, 6], [0, 7], [0, 0], [0], [undefined, 1]],
    (args) => hex("fe0182037405f60788")[`read${kind}`](...args))),
  "write numbers": () => fixed.map((kind) => each([0, 1.9, -1, -128, -129, 255, 256, 32768, 65536, -(2 ** 31), 2 ** 32 - 1, 2 ** 32, 1e40, Infinity, "3", null, -0.5, 255.5],
    (value) => written(`write${kind}`, value, 1))),
  "write NaN as an integer": () => [written("writeInt32BE", NaN), written("writeInt32BE", "é")],
  "write past the end": () => each(fixed, (kind) => written(`write${kind}`, 1, 9)),
  "write BigInts": () => big.map((kind) => each([1n, -1n, 2n ** 63n, -(2n ** 63n), 2n ** 64n], (value) => written(`write${kind}`, value))),
  "write a number as a BigInt": () => written("writeBigInt64LE", 1),
  "write numbers of any width": () => variable.map((kind) => each([[0x123456, 0, 3], [-2, 1, 5], [2 ** 47, 0, 6], [2 ** 48, 0, 6], [1, 0, 7]],
    (args) => written(`write${kind}`, ...args))),
});
