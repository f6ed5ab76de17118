import { equal } from "./equal";
import type { AsymmetricMatchers } from "./expect-types";
import { inline } from "./format";
import { hasText, isClose } from "./matchers";
import { Asymmetric, isObject, keysOf } from "./values";

/** Makes `expect.objectContaining` and its like, or their opposites. */
export function asymmetricMatchers(negated: boolean): AsymmetricMatchers {
  function make(name: string, sample: unknown, valid: boolean, matches: (received: any) => boolean): Asymmetric {
    if (!valid) throw new TypeError(`expect.${name} cannot take ${inline(sample)}`);
    return new Asymmetric(`${negated ? "not." : ""}${name}(${inline(sample)})`, (received) => matches(received) !== negated);
  }

  return {
    objectContaining: (sample: Record<PropertyKey, any>) =>
      make("objectContaining", sample, isObject(sample), (received) =>
        isObject(received) && keysOf(sample).every((key) => key in received && equal(received[key], sample[key]))),
    arrayContaining: (sample) =>
      make("arrayContaining", sample, Array.isArray(sample), (received) =>
        Array.isArray(received) && sample.every((wanted) => received.some((item) => equal(item, wanted)))),
    stringContaining: (sample) =>
      make("stringContaining", sample, typeof sample === "string", (received) => typeof received === "string" && hasText(received, sample)),
    stringMatching: (sample) =>
      make("stringMatching", sample, typeof sample === "string" || sample instanceof RegExp, (received) =>
        typeof received === "string" && hasText(received, new RegExp(sample))),
    closeTo: (sample, digits = 2) =>
      make("closeTo", sample, typeof sample === "number", (received) => typeof received === "number" && isClose(received, sample, digits)),
  };
}

export function anything(): Asymmetric {
  return new Asymmetric("anything()", (received) => received != null);
}

export function any(type: Function): Asymmetric {
  if (typeof type !== "function") throw new TypeError(`expect.any needs a class, such as String, but got ${inline(type)}`);
  return new Asymmetric(`any(${type.name})`, (received) => {
    if (type === Object) return isObject(received);
    return received != null && Object(received) instanceof type;
  });
}
