import buffer, { Buffer as ImportedBuffer, isAscii, isUtf8 } from "buffer";
import * as timers from "node:timers";
import { scheduler, setImmediate, setInterval, setTimeout } from "node:timers/promises";
import { URL as ImportedURL, domainToASCII, format } from "node:url";
import util, { callbackify, inherits, isDeepStrictEqual, promisify, types } from "util";
import { isDate } from "node:util/types";
import { cases } from "./_cases.js";
import required from "./_required.cjs";

const circular = (value) => Object.assign(value, { self: value });
const values = () => [0, -0, NaN, "0", null, [], [0], Array(1), [undefined], {}, { a: undefined }, { a: [1] }, { a: [2] }, Object.create(null), new Date(0), new Date(1),
  /a/, /a/g, new Set([1, { a: 1 }]), new Set([1, { a: 2 }]), new Map([[{}, 1]]), new Map([[{}, 2]]), new Map([[1, [1]]]), new Error("a"), new Error("b"),
  Buffer.from("a"), new Uint8Array([97]), new ArrayBuffer(1), new ArrayBuffer(2), Object(1), Object(2), circular({}), new URL("a:b"), new URL("a:c")];

export const run = cases({
  "the globals": () => [ImportedBuffer === Buffer, buffer.Blob === Blob, ImportedURL === URL, util.TextEncoder === TextEncoder, timers.setTimeout === globalThis.setTimeout, global === globalThis],
  require: () => [required.util === util, required.buffer === buffer, required.crypto.createHash("md5").digest("hex"), required.url.URL === URL, required.promises.setTimeout === setTimeout],
  "what bytes hold": () => ["61", "c3a9", "c3", "efbfbd", ""].map((hex) => [isUtf8(Buffer.from(hex, "hex")), isAscii(Buffer.from(hex, "hex"))]),
  "an error's text has its code": () => {
    try {
      return Buffer.from("a", "nonsense");
    } catch (error) {
      return `${error}`;
    }
  },
  url: () => [format(new URL("https://u:p@shop.example/a?b#c"), { auth: false, fragment: false }), ["Café.example", "a b", ""].map((name) => domainToASCII(name))],
  timers: async () => [await setTimeout(1, "a"), await setImmediate("b"), await scheduler.wait(1), await promisify(globalThis.setTimeout)(1, "c")],
  "an aborted timer": async () => {
    const controller = new AbortController();
    const waits = [setTimeout(60_000, 0, { signal: controller.signal }), setTimeout(0, 0, { signal: AbortSignal.abort("early") })];
    controller.abort("late");
    return (await Promise.allSettled(waits)).map(({ reason }) => [reason.name, reason.code, reason.message, reason.cause]);
  },
  interval: async () => {
    const ticks = [];
    for await (const tick of setInterval(1, "tick")) if (ticks.push(tick) === 3) break;
    return ticks;
  },
  promisify: async () => {
    const object = { base: 1, add: promisify(function (n, done) { done(n < 0 && "negative", this.base + n); }) };
    return [await object.add(2), await object.add(-1).catch(String), promisify(Object.assign(() => {}, { [promisify.custom]: Number })) === Number];
  },
  callbackify: () => Promise.all([async () => 1, () => Promise.reject(null)].map((call) =>
    new Promise((resolve) => callbackify(call)((error, value) => resolve([error?.code, value]))))),
  inherits: () => {
    function Parent() {}
    function Child() {}
    inherits(Child, Parent);
    return [new Child() instanceof Parent, Child.super_ === Parent, new Child().constructor === Child];
  },
  types: () => [...values(), Promise.resolve(), async () => {}].map((value) =>
    ["isDate", "isRegExp", "isMap", "isSet", "isPromise", "isNativeError", "isTypedArray", "isUint8Array", "isAnyArrayBuffer", "isBoxedPrimitive", "isAsyncFunction"]
      .filter((name) => types[name](value)).concat(isDate(value)).join()),
  deprecated: () => [...values(), true, undefined, Symbol("a"), () => {}].map((value) =>
    "Array Boolean Buffer Date Error Function Null NullOrUndefined Number Object Primitive RegExp String Symbol Undefined".split(" ")
      .filter((name) => util[`is${name}`](value)).join()),
  _extend: () => [{ b: 2 }, "text", null].map((source) => util._extend({ a: 1 }, source)),
  isDeepStrictEqual: () => values().map((a) => values().map((b) => Number(isDeepStrictEqual(a, b))).join("")),
});
