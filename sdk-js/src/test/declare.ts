import { inline } from "./format";

/** A test or hook. It returns a promise, or else calls `done`, with an error if it failed. */
export type TestFunction = (done: (error?: unknown) => void) => unknown;

/** Declares one test or suite for each row. `%s`, `%d`, `%j`, `%#` and `$key` in the name are filled in. */
export interface Each {
  <Row extends readonly unknown[] | [unknown]>(rows: readonly Row[]): (name: string, body: (...row: Row) => unknown, timeout?: number) => void;
  <Row>(rows: readonly Row[]): (name: string, body: (row: Row) => unknown, timeout?: number) => void;
}

interface Declare<Body> {
  /** The timeout is in milliseconds. */
  (name: string, body: Body, timeout?: number): void;
  each: Each;
}

/** Declares a group of tests, with hooks of its own. */
export interface Describe extends Declare<() => void> {
  skip: Declare<() => void>;
  /** Skips the file's tests that are not marked so. */
  only: Declare<() => void>;
}

/** Declares a test. */
export interface Test extends Declare<TestFunction> {
  skip: Declare<TestFunction>;
  /** Skips the file's tests that are not marked so. */
  only: Declare<TestFunction>;
  /** Names a test that is yet to be written. It counts as skipped. */
  todo(name: string): void;
}

type Mode = "skip" | "only" | undefined;
type HookKind = "beforeAll" | "beforeEach" | "afterEach" | "afterAll";

export interface Runnable {
  body: TestFunction;
  timeout?: number;
  site: Error;
}

export interface Case extends Runnable {
  name: string;
  mode: Mode;
}

export interface Suite extends Record<HookKind, Runnable[]> {
  name: string;
  mode: Mode;
  timeout?: number;
  children: (Suite | Case)[];
}

function newSuite(name: string, mode: Mode, timeout?: number): Suite {
  return { name, mode, timeout, children: [], beforeAll: [], beforeEach: [], afterEach: [], afterAll: [] };
}

const root = newSuite("", undefined);
let current: Suite | undefined = root;

/** Gives all that the file declared, and lets it declare no more. */
export function declared(): Suite {
  current = undefined;
  return root;
}

/** JSON has no Infinity. */
function finite(timeout?: number): number | undefined {
  return timeout && Math.min(timeout, Number.MAX_SAFE_INTEGER);
}

function openSuite(what: string, body: unknown, timeout: unknown): Suite {
  if (!current) throw new TypeError(`${what} cannot be called inside a test or hook: move it out`);
  if (typeof body !== "function") throw new TypeError(`${what} needs a function, but got ${inline(body)}`);
  if (timeout !== undefined && !(typeof timeout === "number" && timeout > 0)) {
    throw new TypeError(`${what} needs a timeout in milliseconds above 0, but got ${inline(timeout)}`);
  }
  return current;
}

function addTest(mode: Mode, name: string, body: TestFunction, timeout?: number): void {
  openSuite("test", body, timeout).children.push({ name, mode, body, timeout: finite(timeout), site: new Error() });
}

function addSuite(mode: Mode, name: string, body: () => unknown, timeout?: number): void {
  const parent = openSuite("describe", body, timeout);
  parent.children.push((current = newSuite(name, mode, finite(timeout))));
  try {
    if (body() instanceof Promise) throw new TypeError("the function of describe cannot be async: await in a test or in beforeAll");
  } finally {
    current = parent;
  }
}

function title(name: string, row: unknown[], index: number): string {
  const text = (value: unknown): string => (typeof value === "string" ? value : inline(value));
  let next = 0;
  return name.replace(/%[sdifjop#%]|\$(\w+(?:\.\w+)*)/g, (whole, path?: string) => {
    if (path) return path.split(".")[0] in Object(row[0]) ? text(path.split(".").reduce((value: any, key) => value?.[key], row[0])) : whole;
    if (whole === "%%") return "%";
    if (whole === "%#") return String(index);
    if (next === row.length) return whole;
    return ("jop".includes(whole[1]) ? inline : text)(row[next++]);
  });
}

function declarer(add: (mode: Mode, name: string, body: any, timeout?: number) => void, mode?: Mode): Declare<any> {
  const named = (name: any): string => (typeof name === "function" ? name.name : String(name));
  const each = (rows: readonly unknown[]) => (name: string, body: (...row: any[]) => unknown, timeout?: number) => {
    if (!Array.isArray(rows) || rows.length === 0 || "raw" in rows) throw new TypeError("each needs an array with at least one row");
    const spread = rows.every(Array.isArray);
    rows.forEach((row, index) => {
      const values: unknown[] = spread ? row : [row];
      add(mode, title(named(name), values, index), typeof body === "function" ? () => body(...values) : body, timeout);
    });
  };
  return Object.assign((name: string, body: unknown, timeout?: number) => add(mode, named(name), body, timeout), { each });
}

export const describe: Describe = Object.assign(declarer(addSuite), { skip: declarer(addSuite, "skip"), only: declarer(addSuite, "only") });

export const test: Test = Object.assign(declarer(addTest), {
  skip: declarer(addTest, "skip"),
  only: declarer(addTest, "only"),
  todo: (name: string) => addTest("skip", name, () => {}),
});

/** The same as `test`. */
export const it: Test = test;

type Hook = (body: TestFunction, timeout?: number) => void;

function hook(kind: HookKind): Hook {
  return (body, timeout) => void openSuite(kind, body, timeout)[kind].push({ body, timeout: finite(timeout), site: new Error() });
}

/** Runs before the first test of its suite or file. If it fails, they all do. */
export const beforeAll: Hook = hook("beforeAll");
/** Runs before each test of its suite or file, within the test's time. */
export const beforeEach: Hook = hook("beforeEach");
/** Runs after each test of its suite or file, also after one that threw. */
export const afterEach: Hook = hook("afterEach");
/** Runs after the last test of its suite or file. */
export const afterAll: Hook = hook("afterAll");
