import { cases } from "./_cases.js";

const text = "2024-02-29 10:00:00-05:00";

class Deadline extends Date {
  label = "due";
}

const names = ["setFullYear", "setYear", "setMonth", "setDate", "setHours", "setMinutes", "setSeconds", "setMilliseconds"];

export const run = cases({
  constructor: () => [Date.prototype.constructor === Date, new (new Date().constructor)(text), Object.getPrototypeOf(new Date()) === Date.prototype],
  instanceof: () => [new Date(), new Deadline(), {}, 1, null, Date.prototype].map((value) => [value instanceof Date, value instanceof Deadline]),
  subclass: () => [new Deadline(text), new Deadline(text).label, Deadline.parse(text), new Deadline(2024, 1).getMonth()],
  bound: () => [new (Date.bind(null, text))(), Reflect.construct(Date, [text], Deadline) instanceof Deadline],
  "called without new": () => [typeof Date, /^\w{3} \w{3} \d\d \d{4} [\d:]{8} GMT[+-]\d{4} \(.+\)$/.test(Date(0))],
  "objects as the argument": () => [[text], Object(text), Object(5), { valueOf: () => text }, { [Symbol.toPrimitive]: (hint) => hint.length }, {}].map((value) => new Date(value)),
  "other arguments": () => [null, undefined, true, -1.5, 8.64e15 + 1, new Date(7), new Date(NaN)].map((value) => new Date(value)),
  "a BigInt": () => new Date(1n),
  "a BigInt as a field": () => new Date(2024, 1n),
  "a Symbol": () => Date.parse(Symbol("2024")),
  "no primitive": () => new Date(Object.create(null)),
  "a setter on no Date": () => Date.prototype.setHours.call({}, 1),
  "toString on no Date": () => Date.prototype.toString.call(0),
  "names and lengths": () => [Date, Date.parse, ...[...names, "toString", "toTimeString"].map((name) => Date.prototype[name])].map(({ name, length }) => [name, length]),
  keys: () => [Object.keys(Date), Object.keys(Date.prototype), Object.keys(globalThis).includes("Date")],
  tag: () => Object.prototype.toString.call(new Date()),
  structuredClone: () => [structuredClone(new Deadline(text)), structuredClone(new Date(0)) instanceof Date],
  Intl: () => new Intl.DateTimeFormat("en-US", { timeZone: "UTC", hour: "numeric", hourCycle: "h23" }).format(new Date(text)),
  "a replaced now": () => {
    const { now } = Date;
    Date.now = () => 5;
    const replaced = Date.now();
    Date.now = now;
    return [replaced, Date.now() > 5];
  },
});
