import { any, anything, asymmetricMatchers } from "./asymmetric";
import type { Expect, Expectation } from "./expect-types";
import { inline } from "./format";
import { host } from "./host";
import { judgeThrown, matchers, Misuse, type Verdict } from "./matchers";
import { begun, finished, mustAwait, raise, type Site } from "./pending";

type Name = keyof typeof matchers;

/** A call of expect, with the modifiers that follow it. */
class Assertion {
  constructor(
    readonly received: any,
    readonly site: Site,
    readonly negated = false,
    readonly settles?: "resolves" | "rejects",
  ) {}

  get not(): Assertion {
    return new Assertion(this.received, this.site, !this.negated, this.settles);
  }

  get resolves(): Assertion {
    return new Assertion(this.received, this.site, this.negated, "resolves");
  }

  get rejects(): Assertion {
    return new Assertion(this.received, this.site, this.negated, "rejects");
  }
}

for (const name of Object.keys(matchers) as Name[]) {
  Reflect.set(Assertion.prototype, name, function (this: Assertion, ...expected: unknown[]) {
    finished(this.site);
    count++;
    if (this.settles) return mustAwait(`expect(…).${this.settles}`, (site) => assertLater(this, site, name, expected));
    return assert(this, undefined, name, expected, () => matchers[name](this.received, ...expected));
  });
}

// Only a name that is no matcher gets this far.
Object.setPrototypeOf(Assertion.prototype, new Proxy({}, {
  get(target, name) {
    if (typeof name !== "string" || !/^to[A-Z]/.test(name) || name === "toJSON" || name in target) return Reflect.get(target, name);
    const nearest = host.nearest(name, Object.keys(matchers));
    throw new TypeError(`expect has no matcher ${name}. ${nearest ? `Did you mean ${nearest}?` : `It has ${Object.keys(matchers).join(", ")}.`}`);
  },
}));

function failure(assertion: Assertion, site: Site | undefined, name: Name, expected: unknown[], details: string[], fields?: object): Error {
  const chain = ["expect(received)", assertion.settles, assertion.negated && "not", `${name}(${expected.length > 0 ? "expected" : ""})`];
  return raise(site ?? new Error(), "AssertionError", [chain.filter(Boolean).join("."), ...details].join("\n"), fields);
}

function assert(assertion: Assertion, site: Site | undefined, name: Name, expected: unknown[], judge: () => Verdict): void {
  let verdict: Verdict;
  try {
    verdict = judge();
  } catch (error) {
    throw error instanceof Misuse ? failure(assertion, site, name, expected, [error.message]) : error;
  }
  if (verdict.pass !== assertion.negated) return;

  // The host compares the two texts by line.
  const [left, right] = (!assertion.negated && verdict.diff?.()) || ["", ""];
  if (left !== right && `${left}${right}`.includes("\n")) throw failure(assertion, site, name, expected, [], { received: left, expected: right });
  throw failure(assertion, site, name, expected, [
    `Expected: ${assertion.negated ? "not " : ""}${verdict.expected()}`,
    `Received: ${verdict.received?.() ?? inline(assertion.received)}`,
    ...(verdict.hint ? [verdict.hint] : []),
  ]);
}

async function assertLater(assertion: Assertion, site: Site, name: Name, expected: unknown[]): Promise<void> {
  const promise = typeof assertion.received === "function" ? assertion.received() : assertion.received;
  if (typeof promise?.then !== "function") {
    throw failure(assertion, site, name, expected, [`The received value must be a promise, but is ${inline(promise)}`]);
  }
  const [rejected, value] = await promise.then((result: unknown) => [false, result], (error: unknown) => [true, error]);
  if (rejected !== (assertion.settles === "rejects")) {
    throw failure(assertion, site, name, expected, [`The promise was ${rejected ? "rejected" : "resolved"} with ${inline(value)}`]);
  }
  assert(new Assertion(value, site, assertion.negated, assertion.settles), site, name, expected, () => {
    if (!name.startsWith("toThrow")) return matchers[name](value, ...expected);
    return rejected ? judgeThrown(value, expected[0]) : matchers.toThrow(typeof value === "function" ? value : () => value, expected[0]);
  });
}

let count = 0;
let promised: { site: Site; exactly?: number } | undefined;

export function resetAssertionCount(): void {
  [count, promised] = [0, undefined];
}

/** Throws if the test did not make as many assertions as it said it would. */
export function checkAssertionCount(): void {
  if (!promised || (promised.exactly === undefined ? count > 0 : count === promised.exactly)) return;
  throw raise(promised.site, "AssertionError", `the number of assertions is ${count}, but should be ${promised.exactly ?? "at least 1"}`);
}

function begin(received: unknown): Expectation {
  return new Assertion(received, begun("expect", "this expect checks nothing: call a matcher, as in expect(value).toBe(1)")) as unknown as Expectation;
}

export const expect: Expect = Object.assign(begin, asymmetricMatchers(false), {
  any,
  anything,
  not: asymmetricMatchers(true),
  assertions: (exactly: number) => void (promised = { site: new Error(), exactly }),
  hasAssertions: () => void (promised = { site: new Error() }),
});
