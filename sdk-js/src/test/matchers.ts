import { aligned, equal, type Rules } from "./equal";
import type { Matchers } from "./expect-types";
import { format, inline } from "./format";
import { Asymmetric, isObject, kindOf } from "./values";

/** What a matcher found. */
export interface Verdict {
  pass: boolean;
  /** Completes "Expected:", which "not" may follow. It is called only if the assertion fails. */
  expected(): string;
  /** Completes "Received:". It defaults to the received value. */
  received?(): string;
  /** Gives the two texts to compare by line, where that says more. */
  diff?(): [received: string, expected: string];
  hint?: string;
}

/** A matcher's use with a value that it cannot judge. It fails with `.not` too. */
export class Misuse {
  constructor(readonly message: string) {}
}

function need(holds: boolean, which: "received" | "expected", what: string, value: unknown): void {
  if (!holds) throw new Misuse(`The ${which} value must be ${what}, but is ${inline(value)}`);
}

function equality(pass: boolean, received: unknown, expected: unknown, rules: Rules): Verdict {
  const diff = (): [string, string] => {
    if (typeof received === "string" && typeof expected === "string") return [received, expected];
    const [left, right] = aligned(received, expected, rules);
    return [format(left), format(right)];
  };
  const comparable = (isObject(received) && isObject(expected)) || (typeof received === "string" && typeof expected === "string");
  const shown = (value: unknown, other: unknown) => () => (typeof value === "string" && comparable ? fromDifference(value, other as string) : inline(value));
  return { pass, expected: shown(expected, received), received: shown(received, expected), diff: comparable ? diff : undefined };
}

/** Leaves out the start that two long strings share, or their difference would be cut off. */
function fromDifference(text: string, other: string): string {
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  return same > 200 && text !== other ? `…${inline(text.slice(same - 40))}` : inline(text);
}

function is(description: string, test: (received: any) => boolean): (received: unknown, expected: unknown) => Verdict {
  return (received, expected) => {
    need(expected === undefined, "expected", "left out", expected);
    return { pass: test(received), expected: () => description };
  };
}

function compares(sign: string, test: (received: number, expected: number) => boolean): (received: any, expected: any) => Verdict {
  return (received, expected) => {
    need(["number", "bigint"].includes(typeof received), "received", "a number", received);
    need(["number", "bigint"].includes(typeof expected), "expected", "a number", expected);
    return { pass: test(received, expected), expected: () => `${sign} ${inline(expected)}` };
  };
}

function items(received: any): unknown[] {
  need(typeof received?.[Symbol.iterator] === "function", "received", "an array, a string or another iterable", received);
  return [...received];
}

export function isClose(received: number, expected: number, digits: number): boolean {
  return received === expected || Math.abs(received - expected) < 10 ** -digits / 2;
}

export function hasText(received: string, expected: string | RegExp): boolean {
  return typeof expected === "string" ? received.includes(expected) : received.search(expected) >= 0;
}

/** Judges what was thrown, or what a promise was rejected with. */
export function judgeThrown(thrown: any, expected: any): Verdict {
  const message = String(isObject(thrown) && "message" in thrown ? thrown.message : thrown);
  const verdict = (pass: boolean, what: string): Verdict => ({ pass, expected: () => `to throw${what}`, received: () => inline(thrown) });
  if (expected === undefined) return verdict(true, "");
  if (typeof expected === "function") return verdict(thrown instanceof expected, ` ${expected.name}`);
  if (typeof expected === "string" || expected instanceof RegExp) return verdict(hasText(message, expected), ` a message with ${inline(expected)}`);
  if (expected instanceof Asymmetric) return verdict(expected.matches(thrown), ` ${inline(expected)}`);
  need(typeof expected?.message === "string", "expected", "a string, a regular expression, a class or an error", expected);
  return verdict(message === expected.message && (expected.cause === undefined || equal(thrown?.cause, expected.cause)), ` ${inline(expected)}`);
}

export const matchers: Record<Exclude<keyof Matchers<void>, "not">, (received: any, ...expected: any[]) => Verdict> = {
  toBe(received, expected) {
    const pass = Object.is(received, expected);
    const hint = !pass && equal(received, expected) ? "They are equal, but not the same object: use toEqual." : undefined;
    return { ...equality(pass, received, expected, "strict"), hint };
  },
  toEqual: (received, expected) => equality(equal(received, expected), received, expected, "loose"),
  toStrictEqual: (received, expected) => equality(equal(received, expected, "strict"), received, expected, "strict"),
  toMatchObject(received, expected) {
    need(isObject(received), "received", "an object", received);
    need(isObject(expected), "expected", "an object", expected);
    return equality(equal(received, expected, "subset"), received, expected, "subset");
  },

  toBeDefined: is("a value other than undefined", (received) => received !== undefined),
  toBeUndefined: is("undefined", (received) => received === undefined),
  toBeNull: is("null", (received) => received === null),
  toBeNaN: is("NaN", Number.isNaN),
  toBeTruthy: is("a truthy value", Boolean),
  toBeFalsy: is("a falsy value", (received) => !received),
  toBeInstanceOf(received, expected) {
    need(typeof expected === "function", "expected", "a class", expected);
    return { pass: received instanceof expected, expected: () => `an instance of ${expected.name}` };
  },

  toBeGreaterThan: compares(">", (a, b) => a > b),
  toBeGreaterThanOrEqual: compares(">=", (a, b) => a >= b),
  toBeLessThan: compares("<", (a, b) => a < b),
  toBeLessThanOrEqual: compares("<=", (a, b) => a <= b),
  toBeCloseTo: (received, expected, digits = 2) => compares(`within ${10 ** -digits / 2} of`, (a, b) => isClose(a, b, digits))(received, expected),

  toMatch(received, expected) {
    need(typeof received === "string", "received", "a string", received);
    need(typeof expected === "string" || expected instanceof RegExp, "expected", "a string or a regular expression", expected);
    return { pass: hasText(received, expected), expected: () => `a string with ${inline(expected)}` };
  },
  toContain(received, expected) {
    if (typeof received === "string") need(typeof expected === "string", "expected", "a string", expected);
    const pass = (typeof received === "string" ? received : items(received)).indexOf(expected) >= 0;
    const hint = !pass && isObject(expected) ? "toContain looks for the same object: use toContainEqual for an equal one." : undefined;
    return { pass, expected: () => `to contain ${inline(expected)}`, hint };
  },
  toContainEqual: (received, expected) => ({
    pass: items(received).some((item) => equal(item, expected)),
    expected: () => `to contain ${inline(expected)}`,
  }),
  toHaveLength(received, expected) {
    need(typeof received?.length === "number", "received", "something with a length", received);
    need(Number.isInteger(expected), "expected", "a whole number", expected);
    return { pass: received.length === expected, expected: () => `length ${expected}`, received: () => `length ${received.length}: ${inline(received)}` };
  },
  toHaveProperty(received, path, ...expected) {
    need(received != null, "received", "an object", received);
    need(typeof path === "string" || (Array.isArray(path) && path.length > 0), "expected", "a path, as a string or an array", path);
    const keys: PropertyKey[] = Array.isArray(path) ? path : path in Object(received) ? [path] : path.replace(/^\[|\]/g, "").split(/[.[]/);
    const holder = keys.slice(0, -1).reduce((value, key) => value?.[key], received);
    const found = holder != null && keys.at(-1)! in Object(holder);
    if (found && expected.length > 0) return matchers.toEqual(holder[keys.at(-1)!], expected[0]);
    return { pass: found, expected: () => `to have ${inline(path)}` };
  },

  toThrow(received, expected) {
    need(typeof received === "function", "received", "a function", received);
    let returned: unknown;
    try {
      returned = received();
    } catch (thrown) {
      return judgeThrown(thrown, expected);
    }
    if (isObject(returned) && kindOf(returned) === "Promise") {
      returned.catch(() => {});
      throw new Misuse("The function is async: write await expect(promise).rejects.toThrow()");
    }
    return { pass: false, expected: () => "to throw", received: () => `it returned ${inline(returned)}` };
  },
  toThrowError: (received, expected) => matchers.toThrow(received, expected),
};
