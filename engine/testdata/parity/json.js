import { cases } from "./_cases.js";

const sample = { b: [1, {}, []], a: { toJSON: (key) => `at ${key}` }, 1: undefined, text: "é\u2028\ud83d" };

export const run = cases({
  stringify: () => [sample, undefined, () => {}, null, "", -0, new Error("x"), new Map([[1, 2]]), /a/].map((value) => JSON.stringify(value)),
  indent: () => [2, 20, 0, -1, "\t", "abcdefghijklm", new Number(1), new String("-"), true].map((space) => JSON.stringify(sample, null, space)),
  "replacer function": () => {
    const calls = [];
    const text = JSON.stringify(sample, function (key, value) {
      calls.push([key, typeof value, Object.keys(this).length]);
      return typeof value === "number" ? undefined : value;
    });
    return [text, calls];
  },
  "replacer list": () => JSON.stringify({ ...sample, 1: { 1: 2, c: 3 } }, ["text", 1, new String("b"), "text", {}, "absent"]),
  "empty replacer list": () => JSON.stringify([sample], []),
  boxed: () => JSON.stringify([new Number(1), new String("s"), new Boolean(true), Object(Symbol("s"))]),
  BigInt: () => JSON.stringify({ n: 1n }),
  "boxed BigInt": () => JSON.stringify(Object(1n)),
  "BigInt with a replacer": () => JSON.stringify({ n: 1n }, (_, value) => (typeof value === "bigint" ? `${value}` : value)),
  "BigInt with toJSON": () => {
    BigInt.prototype.toJSON = function () { return `${this}n`; };
    return [1n];
  },
  cycle: () => { const list = []; list.push({ list }); return list; },
  parse: () => [' { "a" : [ 1 , -0.5e+1 ] , "a" : 2, "2": 0 } ', '"\\ud83d\\u0041\\/"', "1e400", "9007199254740993", '{"__proto__":1}'].map((text) => JSON.parse(text)),
  "negative zero": () => Object.is(JSON.parse("-0"), -0),
  "parse what is no string": () => [JSON.parse(1), JSON.parse(null), JSON.parse([2])],
  refused: () => ["", "01", "1.", "+1", "[1,]", "{a:1}", "'a'", '"\n"', "\ufeff1", "tru", "1 1", undefined].map((text) => {
    try { return JSON.parse(text); } catch (error) { return error.name; }
  }),
  reviver: () => {
    const keys = [];
    return [JSON.parse('{"a":[1,{"b":2}],"c":3}', (key, value) => (keys.push(key) && value === 1 ? undefined : value)), keys];
  },
  "name and length": () => [JSON.parse, JSON.stringify].map(({ name, length }) => [name, length]),
});
