import { Asymmetric, bytesOf, isObject, keysOf, kindOf, tagOf } from "./values";

/** The rules of toEqual, toStrictEqual and toMatchObject. */
export type Rules = "loose" | "strict" | "subset";

export function equal(received: unknown, expected: unknown, rules: Rules = "loose"): boolean {
  return new Comparison(rules).equal(received, expected);
}

class Comparison {
  /** The pairs that are being compared further out. One that comes again is a cycle. */
  private readonly outer: [object, object][] = [];

  constructor(private readonly rules: Rules) {}

  equal(received: unknown, expected: unknown): boolean {
    if (expected instanceof Asymmetric) return expected.matches(received);
    if (Object.is(received, expected)) return true;
    if (!isObject(received) || !isObject(expected)) return false;
    if (this.rules === "strict" && prototypeOf(received) !== prototypeOf(expected)) return false;
    if (this.outer.some(([a, b]) => a === received && b === expected)) return true;
    this.outer.push([received, expected]);
    const same = this.sameContents(received, expected);
    this.outer.pop();
    return same;
  }

  private sameContents(received: any, expected: any): boolean {
    const kind = kindOf(expected);
    if (kind === "Object" && this.rules === "subset") {
      return keysOf(expected).every((key) => key in received && this.equal(received[key], expected[key]));
    }
    if (kind !== kindOf(received) || tagOf(received) !== tagOf(expected)) return false;
    switch (kind) {
      case "Object":
        return this.sameKeys(received, expected);
      case "Array":
        return received.length === expected.length && this.sameKeys(received, expected);
      case "Iterable":
        return received.constructor === expected.constructor && this.sameItems([...received], [...expected]) &&
          (ArrayBuffer.isView(expected) || this.sameKeys(received, expected));
      case "Buffer":
        return this.sameItems([...bytesOf(received)], [...bytesOf(expected)]);
      case "Map":
      case "Set":
        return this.sameInAnyOrder(received, expected);
      case "Error":
        return received.name === expected.name && received.message === expected.message &&
          (expected.cause === undefined || this.equal(received.cause, expected.cause));
      case "Date":
      case "Boxed":
        return Object.is(received.valueOf(), expected.valueOf());
      case "RegExp":
      case "URL":
        return String(received) === String(expected);
      case "Promise":
        return false;
      case "Opaque":
        throw new TypeError(`two values of the kind ${tagOf(expected)} cannot be compared: compare what you read from them`);
    }
  }

  private sameKeys(received: any, expected: any): boolean {
    const own = (object: any, key: PropertyKey): unknown => (Object.hasOwn(object, key) ? object[key] : undefined);
    const strict = this.rules === "strict";
    return (
      keysOf(received).every((key) => Object.hasOwn(expected, key) || (!strict && received[key] === undefined)) &&
      keysOf(expected).every((key) => (!strict || Object.hasOwn(received, key)) && this.equal(own(received, key), expected[key]))
    );
  }

  private sameItems(received: unknown[], expected: unknown[]): boolean {
    return received.length === expected.length && expected.every((item, i) => this.equal(received[i], item));
  }

  /** Pairs each member with one of the other's. Those with the same key need no search. */
  private sameInAnyOrder(received: Map<unknown, unknown>, expected: Map<unknown, unknown>): boolean {
    if (received.size !== expected.size) return false;
    const left = new Map(received.entries());
    const unpaired = [...expected.entries()].filter(([key, value]) => !(left.has(key) && this.equal(left.get(key), value) && left.delete(key)));
    return unpaired.every((entry) => {
      const partner = [...left].find((candidate) => this.sameItems(candidate, entry));
      return partner !== undefined && left.delete(partner[0]);
    });
  }
}

function prototypeOf(value: object): unknown {
  return Object.getPrototypeOf(value) ?? Object.prototype;
}

/** Gives both values with the parts that match made the same, so that their diff shows only what does not. */
export function aligned(received: any, expected: any, rules: Rules, outer: unknown[] = []): [received: unknown, expected: unknown] {
  if (equal(received, expected, rules)) return rules === "subset" || !isObject(expected) || expected instanceof Asymmetric ? [expected, expected] : [received, received];
  if (!isObject(received) || !isObject(expected) || expected instanceof Asymmetric || outer.includes(expected)) return [received, expected];
  const kind = kindOf(expected);
  const subset = rules === "subset" && kind === "Object";
  if ((kind !== "Object" && kind !== "Array") || (kind !== kindOf(received) && !subset)) return [received, expected];

  const blank = (like: object): any => (kind === "Array" ? Array.from(like as unknown[]) : Object.create(rules === "strict" ? prototypeOf(like) as object : null));
  const [left, right] = [blank(received), blank(expected)];
  for (const key of new Set(subset ? keysOf(expected) : [...keysOf(received), ...keysOf(expected)])) {
    const pair = aligned(received[key], expected[key], rules, [...outer, expected]);
    if (rules === "loose" && kind === "Object" && received[key] === undefined && expected[key] === undefined) continue;
    if (key in received) left[key] = pair[0];
    if (key in expected) right[key] = pair[1];
  }
  return [left, right];
}
