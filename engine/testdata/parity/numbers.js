import { between, pick, print, random, sample, textOf } from "./_samples.js";

const pieces = [
  "0", "0", "1", "7", "12", "00", "-", "-", "+", ".", "e", "E", "0x", "0b", "0o", "f", "_", ",", " ", "\n", "\u00a0", "\ufeff", "\u0085",
  "Infinity", "inf", "nan", "n", "9007199254740993", "123456789012345678901234567890",
];

const special = [0, -0, NaN, Infinity, -Infinity, 1, -1, 0.5, -0.5, 2 ** 31, 2 ** 32, 2 ** 53, 2 ** 64, 1e21, Number.MAX_VALUE, Number.MIN_VALUE];

const number = () => pick([
  () => between(-1e5, 1e5) / 1000,
  () => between(-50, 50) / 8,
  () => (random() - 0.5) * Number(`1e${between(-25, 25)}`),
  () => Number(`${between(1, 9)}e${between(-320, 307)}`),
  () => pick(special),
])();

const bigInt = () => BigInt(between(-1e9, 1e9)) * BigInt(pick([1, 1e9, 1e15]));
const ofMath = (names, wrap = (result) => result) => Object.fromEntries(names.map((name) => [name, (...args) => wrap(Math[name](...args))]));

// The standard leaves the last digit of these open, and it differs between versions of Node.js.
const approximate = ["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "exp", "expm1", "log", "log1p", "log2", "cbrt", "hypot", "pow"];

class Amount extends Number {}

export function run() {
  for (const text of ["0x-1", "0b+1", "-00", "1\u0085", "", "1e-7"]) print("known", () => [text, Number(text), Number([text]), new Number(text).valueOf()]);
  sample(400, () => [textOf(pieces, 4)], {
    Number,
    parseInt: (text) => [parseInt(text), parseInt(text, 10), parseInt(text, 16)],
    parseFloat,
    BigInt,
  });
  print("other values", () => [Number(), ...[undefined, null, true, 5n, Object(5n), new Date(5), [], {}].map(Number)]);
  print("a Symbol", () => Number(Symbol("5")));
  print("the class", () => [(1).constructor === Number, Object(1) instanceof Number, new Amount("2") + 1, Number.name, Number.parseInt === parseInt]);

  sample(200, () => [number(), between(0, 34)], {
    toFixed: (x, digits) => x.toFixed(digits),
    toPrecision: (x, digits) => x.toPrecision(digits),
    toExponential: (x, digits) => x.toExponential(digits),
    toString: (x, radix) => [x.toString(), x.toString(radix + 2), x.toString(36)],
    bits: (x, shift) => [x | 0, x >>> shift, x << shift],
  });
  print("a bad radix", (radix) => (1).toString(radix), 37);
  sample(100, () => [bigInt(), bigInt(), between(0, 70)], {
    bigInts: (a, b, bits) => [a * b, a / b, a % b, a ^ b, a >> BigInt(bits), Number(a), BigInt.asIntN(bits, a), BigInt.asUintN(bits, a)],
  });

  for (let exponent = -30; exponent <= 308; exponent++) print("log10", Math.log10, Number(`1e${exponent}`));
  sample(40, () => [number(), number()], ofMath(["round", "floor", "ceil", "trunc", "sign", "fround", "sqrt", "log10", "max", "imul"]));
  sample(40, () => [number(), number()], ofMath(approximate, (result) => result.toPrecision(12)));
  const edges = [1 - 2 ** -52, 0.9999999929, -0.99999999999, 1, -1, -0, 709.5, -709.5, 710.4, -710.4, 711, 7e-320];
  for (const name of ["acos", "asin", "exp", "sinh", "cosh", "log"]) print(name, () => edges.map((x) => Math[name](x).toPrecision(13)));
  print("far from 1", () => [Math.pow(7e-320, -0.7), Math.pow(1 + 1e-12, 1e14)].map((x) => x.toPrecision(13)));
  for (const base of special) print("pow", () => [base, special.slice(0, 7).map((exponent) => Math.pow(base, exponent))]);
  print("interest", () => [Math.pow(1.009, 24), Math.pow(1.002, 61), Math.pow(10, 37)]);
}
