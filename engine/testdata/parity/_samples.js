// Seeded inputs, so that a script makes the same ones here and in Node.js.
let state = 20240229;

// Gives a number from 0 up to 1.
export function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

// Gives a whole number from low to high, both included.
export const between = (low, high) => low + Math.floor(random() * (high - low + 1));
export const pick = (choices) => choices[between(0, choices.length - 1)];
export const times = (count, make) => Array.from({ length: count }, make);
export const textOf = (pieces, most) => times(between(0, most), () => pick(pieces)).join("");

// Writes a value in ASCII, and tells apart what JSON does not: -0, NaN, undefined, holes and BigInts.
export function show(value) {
  if (typeof value === "string") return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16)}`);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (value instanceof RegExp) return show(String(value));
  if (Array.isArray(value)) return `[${times(value.length, (_, i) => (i in value ? show(value[i]) : "hole"))}]`;
  if (value[Symbol.iterator]) return show([...value]);
  return `{${Object.keys(value).map((key) => `${show(key)}:${show(value[key])}`)}}`;
}

// Prints a call's arguments with its result, or with the name of the error that it threw.
export function print(name, test, ...inputs) {
  const call = `${name} ${show(inputs)}`;
  try {
    console.log(`${call}: ${show(test(...inputs))}`);
  } catch (error) {
    console.log(`${call}: threw ${error.name}`);
  }
}

// Prints a number of calls of each function, with arguments that are made anew for each call.
export function sample(count, makeInputs, tests) {
  for (const [name, test] of Object.entries(tests)) {
    for (let i = 0; i < count; i++) print(name, test, ...makeInputs());
  }
}
