// The module loc-host/test, which `loc-host test` gives to *.test.js and *.test.ts files.

export { afterAll, afterEach, beforeAll, beforeEach, describe, it, test } from "./declare";
export type { Describe, Test, TestFunction } from "./declare";
export { expect } from "./expect";
export type { AsymmetricMatchers, Expect, Expectation, Matchers } from "./expect-types";
export type * from "./mocks";
export { runLogic, runProcess } from "./run";
export type * from "./task";
