import { attempt } from "./_attempt.js";

const values = [
  0, -0, 1, -1, 0.5, 1e-20, -1e-20, 2 ** 31, 2 ** 52 - 0.5, 2 ** 53 - 1, 1e21, NaN, Infinity,
  "1", " 2 ", "-0", "1.0", "", "a", "é", null, undefined, true, false, [], [3], {}, new Date(6), { valueOf: () => 7 }, 0n, 5n,
];

// Shows a value, and whether collections find it under the same number read from text.
function show(value) {
  if (typeof value !== "number") return `${typeof value} ${value instanceof Date ? value.getTime() : String(value).slice(0, 20)}`;
  const text = Object.is(value, -0) ? "-0" : String(value);
  const same = Number(text);
  const found = [new Set([same]).has(value), new Set([value]).has(same), [value].includes(same), [same].includes(value), Object.is(same, value)];
  return text + (found.every(Boolean) ? "" : ` ${found}`);
}

class Counter {
  #count;
  constructor(count) {
    this.#count = count;
  }
  step() {
    return [this.#count++, --this.#count, this.#count];
  }
}

const unary = {
  "x++;": (x) => { x++; return [x]; },
  "x--;": (x) => { x--; return [x]; },
  "x++": (x) => [x++, x],
  "--x": (x) => [--x, x],
  "o.x++;": (x) => { const o = { x }; o.x++; return [o.x]; },
  "o.x--": (x) => { const o = { x }; return [o.x--, o.x]; },
  "++o.p[k]": (x) => { const o = { p: [x] }; return [++o.p[o.p.length - 1], o.p[0]]; },
  "a[b.i++]++": (x) => { const o = { a: [x], b: { i: 0 } }; return [o.a[o.b.i++]++, o.a[0], o.b.i]; },
  "#x": (x) => new Counter(x).step(),
  "in a parameter": (x) => ((o, old = o.p.x++) => [old, o.p.x])({ p: { x } }),
  "in a field": (x) => [new (class { old = x++; })().old, x],
  "in a loop": (x) => { for (let i = 0, turns = 0; ; i++) { if (turns++) return [i]; i = x; } },
  "of a counter that is assigned": (x) => { let n = 0; (() => ([n] = [x]))(); n++; return [n]; },
  "-x": (x) => [-x, - -x],
  "+x": (x) => [+x],
  "~x": (x) => [~x],
};

const binary = {
  "+": (a, b) => (a instanceof Date || b instanceof Date ? 0 : a + b),
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "|": (a, b) => a | b,
  "<<": (a, b) => a << b,
  ">>>": (a, b) => a >>> b,
  "<": (a, b) => a < b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a == b,
};

export function run() {
  for (const [name, operate] of Object.entries(unary)) {
    console.log(`${name}: ${values.map((x) => attempt(() => operate(x).map(show).join(" "))).join(", ")}`);
  }
  for (const [name, operate] of Object.entries(binary)) {
    for (const a of values) console.log(`${show(a)} ${name}: ${values.map((b) => attempt(() => show(operate(a, b)))).join(", ")}`);
  }

  const loan = { rates: [1.009], months: 24 };
  loan.rates[loan.rates.length - 1] **= loan.months;
  const powers = [[1.002, 61], [10, 37], [10, 308], [2, -3], ["3", [2]], [1, Infinity], [-8, 1 / 3], [-0, 3], [2n, 70n], [2n, 2], [2n, -1n]];
  console.log(`**: ${loan.rates} ${10 ** 308} ${1.1 ** 2} ${powers.map(([base, exponent]) => attempt(() => show(base ** exponent)))}`);

  const notes = [];
  const watched = new Proxy({ inner: { n: 1 }, n: 1 }, {
    get: (target, key) => (notes.push(`get ${key}`), target[key]),
    set: (target, key, value) => notes.push(`set ${key} ${value}`),
  });
  watched.n++;
  watched.inner.n--;
  watched[(notes.push("key"), "n")]++;
  console.log(`each part is evaluated once: ${notes}`);
}
