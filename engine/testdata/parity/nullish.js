const uses = {
  read: (value) => value.x,
  "deep read": (value) => ({ a: { b: value } }).a.b.x,
  element: (value) => value[0],
  key: (value, key = "it's") => value[key],
  symbol: (value) => value[Symbol.toStringTag],
  call: (value) => value.x(),
  this: (value) => (function () { return this.x; }).call(value),
  result: (value) => (() => value)().x,
  write: (value) => (value.x = 1),
  "write an element": (value) => (value[0] = 1),
  increment: (value) => value.x++,
  add: (value) => (value.x += 1),
  delete: (value) => delete value.x,
  stack: (value) => value.stack,
};

export function run() {
  for (const [name, use] of Object.entries(uses)) {
    for (const value of [null, undefined]) {
      try {
        console.log(`${name}: ${use(value)}`);
      } catch (error) {
        console.log(`${name}: ${error}`);
      }
    }
  }
}
