import { format, inspect } from "node:util";
import { cases } from "./_cases.js";

class Point {
  x = 1;
}
class Place extends Point {}
const loop = { list: [] };
loop.list.push(loop);
const holes = [1];
holes[4] = 2;
const withoutStack = (error) => Object.assign(error, { stack: "" });

let state = 1;
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const leaves = [() => below(10), () => below(1e6) / 100, () => "x".repeat(below(30)), () => null, () => true, () => "a line\n".repeat(below(14))];

// A fixed sequence of nested values, whose sizes lie on both sides of every rule of the layout.
function generated(depth) {
  const kind = depth === 0 ? 0 : below(6);
  const some = (most, make) => Array.from({ length: below(most) }, make);
  if (kind === 0) return leaves[below(leaves.length)]();
  if (kind === 1) return some(120, leaves[below(3)]);
  if (kind === 2) return some(9, () => generated(depth - 1));
  const entries = some(5, () => ["k".repeat(1 + below(12)), generated(depth - 1)]);
  return kind === 3 ? new Map(entries) : Object.fromEntries(entries);
}

const samples = [undefined, null, -0, 1.5, 2n, "12px", Symbol("s"), { a: { b: 1 } }, [1, [2]], new Point(), new Date(0), Buffer.from("a"), { toString: () => "own" }];

export const run = cases({
  text: () => ["", "it's", `"it's"`, "'\"`", "\n\t\\\0\x7f\ud800😀é"].map((text) => inspect(text)),
  objects: () => [...samples.slice(0, -1), {}, [], holes, loop, new Place(), Point, Place, () => {}, async function named() {}, /a/g, new Date(NaN), new Set([1, "a"]), new Map(),
    Object.create(null), Object.assign(Object.create(null), { a: 1 }), Object.assign([1], { extra: 2 }), { "a-b": 1, $: 2, get c() { return 1; } }, Object(1), Object("a"),
    new Uint8Array(2), new ArrayBuffer(2), Buffer.alloc(60), Buffer.alloc(0), new WeakMap(), Promise.resolve(1), new Promise(() => {}), { a: { b: { c: new Point(), d: [1], e: {} } } },
    withoutStack(new RangeError("bad")), Object.assign(withoutStack(new Error("bad")), { code: 1 }), { [inspect.custom]: () => "mine" }].map((value) => inspect(value)),
  options: () => [{ depth: 0 }, { depth: null }, { breakLength: Infinity }, { compact: false }, { sorted: true }, { maxArrayLength: 1 }, { maxStringLength: 2 }]
    .map((options) => inspect({ z: "text", a: [1, 2, { b: { c: [3] } }] }, options)),
  ...Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`generated ${i}`, () => inspect(generated(4), { depth: i % 5 })])),
  ...Object.fromEntries(["%s", "%d", "%i", "%f", "%O", "%c", "%x"].map((directive) => [directive, () => samples.slice(0, directive === "%x" ? -1 : undefined).map((value) => format(`<${directive}>`, value))])),
  format: () => [[], ["%%"], ["%% %s", 1], ["%s %s", 1], ["100%", 1], [1, "a", { b: "c" }], ["%j %j %j", { a: 1 }, undefined, loop], ["%o", [1]]].map((args) => format(...args)),
});
