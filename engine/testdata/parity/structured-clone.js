import { attempt } from "./_attempt.js";
import { cases } from "./_cases.js";

export const run = cases({
  primitives: () => [1, -0, NaN, "a\ud800", true, null, undefined, 5n].map((value) => Object.is(structuredClone(value), value)),
  data() {
    const order = { id: 1, lines: [{ sku: "a" }], get total() { return 3; }, [Symbol()]: 1, ["__proto__"]: 2, "\ud800": 4 };
    const copy = structuredClone(order);
    copy.lines[0].sku = "b";
    return [order, copy, Object.getOwnPropertySymbols(copy).length];
  },
  arrays() {
    const copy = structuredClone(Object.assign([1], { 3: 2, length: 4e9, note: "a" }));
    return [copy.length, Object.entries(copy)];
  },
  cycles() {
    const root = { map: new Map(), set: new Set(), list: [] };
    root.map.set(root, root.map);
    root.set.add(root.set);
    root.list.push(root, root.list);
    const copy = structuredClone(root);
    return [copy !== root, copy.map.get(copy) === copy.map, copy.set.has(copy.set), copy.list[0] === copy, copy.list[1] === copy.list];
  },
  "built-ins"() {
    const [date, invalid, pattern, ...boxed] = structuredClone([new Date(5), new Date(NaN), Object.assign(/a\/b/gi, { lastIndex: 2 }), Object(1), Object("a"), Object(false), Object(2n)]);
    return [date, invalid instanceof Date, `${pattern}`, pattern.lastIndex, boxed.map((value) => typeof value + value)];
  },
  "a class is lost"() {
    const copy = structuredClone(new (class { id = 1; get hidden() { return 2; } })());
    return [copy, copy.constructor === Object, "hidden" in copy];
  },
  errors: () => [new RangeError("a", { cause: { b: 1 } }), new Error(), Object.assign(new (class extends Error {})("c"), { name: "Mine", code: 1 })].map((error) => {
    const copy = structuredClone(error);
    return [copy.constructor.name, copy.name, copy.message, copy.cause, copy.code, copy.stack === error.stack];
  }),
  "views share their copied buffer"() {
    const { buffer } = new Uint8Array([1, 2, 3, 4]);
    const [words, view, whole] = structuredClone([new Uint16Array(buffer, 2, 1), new DataView(buffer, 1, 2), buffer]);
    view.setUint8(1, 9);
    return [words.constructor.name, [...words], words.buffer === whole, [...new Uint8Array(buffer)]];
  },
  transfer() {
    const bytes = new Uint8Array([1, 2]);
    const copy = structuredClone(bytes, { transfer: [bytes.buffer] });
    return [[...copy], bytes.length, bytes.buffer.byteLength, attempt(() => structuredClone(bytes.buffer))];
  },
  "a failed transfer detaches nothing"() {
    const buffer = new ArrayBuffer(2);
    return [attempt(() => structuredClone(() => {}, { transfer: [buffer] })), attempt(() => structuredClone(1, { transfer: [buffer, buffer] })), buffer.byteLength];
  },
  async blob() {
    const copy = structuredClone(new Blob(["a"], { type: "a/b" }));
    return [copy.type, await copy.text()];
  },
  refused: () => [() => {}, Symbol(), Object(Symbol()), Promise.resolve(), new WeakMap(), new WeakSet(), new Proxy({}, {}), [].values(), (function* () { yield; })()]
    .map((value) => attempt(() => structuredClone({ value }))),
  "a getter that throws": () => structuredClone({ get a() { throw new URIError("a"); } }),
  "no argument": () => structuredClone(),
});
