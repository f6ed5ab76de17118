/** Begins an assertion, which a matcher must follow. */
export interface Expect extends AsymmetricMatchers {
  (received: unknown): Expectation;
  /** Stands for any value of a class, also a primitive one: `expect.any(String)`. */
  any(type: Function): any;
  /** Stands for anything but `null` and `undefined`. */
  anything(): any;
  not: AsymmetricMatchers;
  /** Fails the test unless it makes exactly this many assertions. */
  assertions(count: number): void;
  /** Fails the test unless it makes an assertion. */
  hasAssertions(): void;
}

/** Each of these stands for many values, anywhere in an expected value. */
export interface AsymmetricMatchers {
  objectContaining(members: object): any;
  arrayContaining(items: readonly unknown[]): any;
  stringContaining(text: string): any;
  stringMatching(pattern: string | RegExp): any;
  closeTo(number: number, digits?: number): any;
}

/** What `expect` gives. */
export interface Expectation extends Matchers<void> {
  /** Judges the promise's value. The test must await it. */
  resolves: Matchers<Promise<void>>;
  /** Judges the promise's error. The test must await it. */
  rejects: Matchers<Promise<void>>;
}

/** The matchers, which have Jest's names. */
export interface Matchers<Result> {
  not: Matchers<Result>;

  /** The same value, by `Object.is`. */
  toBe(expected: unknown): Result;
  /** Equal in depth, whatever the classes and the keys that are `undefined`. */
  toEqual(expected: unknown): Result;
  /** Equal in depth, with the same classes and keys. */
  toStrictEqual(expected: unknown): Result;
  /** Equal in depth, but objects may have more keys. */
  toMatchObject(expected: object): Result;

  toBeDefined(): Result;
  toBeUndefined(): Result;
  toBeNull(): Result;
  toBeNaN(): Result;
  toBeTruthy(): Result;
  toBeFalsy(): Result;
  toBeInstanceOf(type: Function): Result;

  toBeGreaterThan(expected: number | bigint): Result;
  toBeGreaterThanOrEqual(expected: number | bigint): Result;
  toBeLessThan(expected: number | bigint): Result;
  toBeLessThanOrEqual(expected: number | bigint): Result;
  /** The same to this many digits after the point, 2 by default. */
  toBeCloseTo(expected: number, digits?: number): Result;

  /** A string that contains the text or matches the pattern. */
  toMatch(expected: string | RegExp): Result;
  /** A string that contains the text, or an iterable with that very item. */
  toContain(expected: unknown): Result;
  /** An iterable with an item that is equal, as by `toEqual`. */
  toContainEqual(expected: unknown): Result;
  toHaveLength(length: number): Result;
  /** The path is such as `"lines[0].sku"`. */
  toHaveProperty(path: string | readonly PropertyKey[], value?: unknown): Result;

  /** A function that throws: an error with this in its message, of this class, or with this error's message. */
  toThrow(expected?: string | RegExp | Function | Error): Result;
  /** The same as `toThrow`. */
  toThrowError(expected?: string | RegExp | Function | Error): Result;
}
