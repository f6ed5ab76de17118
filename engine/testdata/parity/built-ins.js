import { cases } from "./_cases.js";

function* countDown(n) {
  try {
    const sent = yield n;
    return n > 0 ? sent + (yield* countDown(n - 1)) : sent;
  } finally {
    countDown.closed = n;
  }
}

function Old(message) {
  this.message = message;
  Error.captureStackTrace(this, Old);
}
Old.prototype = Object.create(Error.prototype, { name: { value: "Old" } });

class Modern extends Error {
  constructor() {
    super("modern");
    Error.captureStackTrace(this, this.constructor);
  }
}

const top = (error) => error.stack.split("\n").slice(0, 2).map((line) => line.replace(/^ +at .*built-ins.js|\)$/g, ""));
const { repeat, padStart, padEnd } = String.prototype;
const { concat, fill, flat, join } = Array.prototype;

export const run = cases({
  "names and lengths": () => [repeat, padStart, padEnd, concat, fill, flat, join, Array.from].map(({ name, length }) => [name, length]),
  "still hidden": () => [Object.keys(Array.prototype), Object.keys(String.prototype), Object.keys(Error.prototype)],
  repeat: () => ["ab".repeat(2), "".repeat(1e12), "a".repeat("2"), "a".repeat(), String.prototype.repeat.call(1, 2)],
  "repeat a negative count": () => "a".repeat(-1),
  "repeat converts once": () => { let calls = 0; return ["a".repeat({ valueOf: () => ++calls }), calls]; },
  pad: () => ["5".padStart(3, "0"), "5".padEnd(4, "ab"), "5".padStart(1e12, ""), "5".padEnd(NaN)],
  "pad null": () => String.prototype.padStart.call(null, 1),
  fill: () => [Array.from({ length: 3 }).fill(1, 1), [].fill.call({ length: 1 }, 2)],
  from: () => [Array.from("ab"), Array.from(new Set([1]), (n) => n + 1), Array.from({ length: "1" })],
  concat: () => [1].concat([2, [3]], 4),
  join: () => { const cycle = [1]; cycle.push(cycle); return [[1, null, [2, 3]].join("-"), cycle.join(), [].join.call({ length: 1, 0: "a" })]; },
  flat: () => { const cycle = [1]; cycle.push(cycle); return [[1, [2, [3, [4]]]].flat(Infinity), [[[1]]].flat(), cycle.flat(2).length]; },
  constructors: () => [new Uint8Array(2), new Uint8Array([1]), new ArrayBuffer(3).byteLength, Array("a"), new Uint8Array(1).constructor === Uint8Array],
  doubling: () => { let n = 2 ** 40, s = "a"; n += n; s = s + s; return [n, s]; },
  "yield*": () => {
    const generator = countDown(2);
    return [generator.next(), generator.next(1), generator.return(9), countDown.closed, [...countDown(300)].length];
  },
  "async generator": async () => {
    async function* inner() { yield 1; yield 2; }
    async function* outer() { yield* inner(); yield await Promise.resolve(3); }
    const all = [];
    for await (const n of outer()) all.push(n);
    return all;
  },
  "deep awaits": async () => { const down = async (n) => (n === 0 ? 0 : (await Promise.resolve(1)) + (await down(n - 1))); return down(10_000); },
  "an error as text": () => { const error = new TypeError("a"); error.message = "b"; return String(error); },
  captureStackTrace: () => {
    const plain = {};
    Error.captureStackTrace(plain);
    return [top(new Old("old")), top(new Modern()), top(plain), Object.keys(plain)];
  },
  "function names": () => { const arrow = () => {}; return [arrow.name, Old.name, Modern.name, countDown.name]; },
  WeakRef: () => { const target = {}; return new WeakRef(target).deref() === target; },
  console: () => console.log("%s has %d and %i%%", "it", "1.5", 2.5, "more", 3, null, undefined, 4n),
});
