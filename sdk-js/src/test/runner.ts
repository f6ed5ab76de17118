// The run of a test file. Each step is one task, so the engine limits its time and catches what it leaves
// running. The tasks of a file share a runtime until one has to be stopped; the next then starts over.

import { declared, type Case, type Runnable, type Suite, type TestFunction } from "./declare";
import { checkAssertionCount, resetAssertionCount } from "./expect";
import { inline } from "./format";
import { host, type StepPlan } from "./host";
import { abandon, checkFinished, endTest, raise, startTest } from "./pending";

interface Step extends Omit<StepPlan, "stack"> {
  site: Error;
  run(): Promise<void>;
}

let steps: Step[] | undefined;
const entered = new Set<Suite>();

export async function run(): Promise<void> {
  const file = declared();
  if (!steps) addSteps((steps = []), [file], hasOnly(file) ? "unchosen" : "chosen");
  const place = host.step();
  if (place < 0) {
    checkFinished(); // what the file began outside its tests
    return host.plan(steps.map(({ site, ...plan }) => ({ ...plan, stack: site.stack })));
  }
  if (!steps[place]) throw new Error("the file declared other tests when it was loaded again");
  startTest();
  try {
    await steps[place].run();
  } finally {
    endTest();
  }
}

function hasOnly(node: Suite | Case): boolean {
  return node.mode === "only" || (node.mode !== "skip" && "children" in node && node.children.some(hasOnly));
}

type Choice = "chosen" | "unchosen" | "skipped";

function choose(outer: Choice, node: Suite | Case): Choice {
  if (outer === "skipped" || node.mode === "skip") return "skipped";
  if (node.mode !== "only") return outer;
  return "children" in node && node.children.some(hasOnly) ? "unchosen" : "chosen";
}

/** Adds the steps of the last of some nested suites. */
function addSteps(all: Step[], suites: Suite[], choice: Choice): void {
  const suite = suites.at(-1)!;
  const first = all.length;
  const own: Step[] = [];
  const add = (kind: Step["kind"], name: string, [main, ...others]: Runnable[], skip: boolean, run: Step["run"]): void => {
    const names = [...suites.slice(1).map((outer) => outer.name), name];
    const timeout = main.timeout ?? suites.findLast((outer) => outer.timeout)?.timeout;
    const extraTime = others.reduce((sum, hook) => sum + (hook.timeout ?? 0), 0);
    const step = { kind, names, skip, timeout, extraTime, first, end: 0, site: main.site, run };
    all.push(step);
    own.push(step);
  };

  if (suite.beforeAll.length > 0) add("beforeAll", "beforeAll", suite.beforeAll, false, () => enter(suites));
  const eachHooks = suites.flatMap((outer) => [...outer.beforeEach, ...outer.afterEach]);
  for (const child of suite.children) {
    if ("children" in child) addSteps(all, [...suites, child], choose(choice, child));
    else add("test", child.name, [child, ...eachHooks], choose(choice, child) !== "chosen", () => runTest(suites, child));
  }
  if (suite.afterAll.length > 0) add("afterAll", "afterAll", suite.afterAll, false, () => leave(suites));
  for (const step of own) step.end = all.length;
}

/** Gives what the function returned, unless that is a promise. */
async function call({ body }: Runnable): Promise<unknown> {
  const returned: any = body.length === 0 ? (body as () => unknown)() : untilDone(body);
  await returned;
  checkFinished();
  return typeof returned?.then === "function" ? undefined : returned;
}

/** What is thrown after done, or given to a second done, still fails the test. */
function untilDone(body: TestFunction): Promise<void> {
  let done: ((error: unknown) => void) | undefined;
  const ended = new Promise<unknown>((resolve) => (done = resolve));
  body((error) => {
    if (!done) throw error ?? new TypeError("done was called twice");
    done(error);
    done = undefined;
  });
  return ended.then((error) => (error == null ? undefined : Promise.reject(error)));
}

/** A test that returns a comparison, or is a generator, has checked nothing. */
function checkReturned(test: Case, returned: unknown): void {
  if (returned === undefined) return;
  throw raise(test.site, "TestError", `the test returned ${inline(returned)}, but may return only a promise: check a value with expect`);
}

/** Runs each beforeAll that this runtime has not run. */
async function enter(suites: Suite[]): Promise<void> {
  for (const suite of suites.filter((outer) => !entered.has(outer))) {
    entered.add(suite);
    for (const hook of suite.beforeAll) await call(hook);
  }
}

async function leave(suites: Suite[]): Promise<void> {
  await enter(suites);
  for (const hook of suites.at(-1)!.afterAll) await call(hook);
}

async function runTest(suites: Suite[], test: Case): Promise<void> {
  const thrown: unknown[] = [];
  await enter(suites);
  host.entered();
  resetAssertionCount();
  try {
    for (const hook of suites.flatMap((suite) => suite.beforeEach)) await call(hook);
    checkReturned(test, await call(test));
    checkAssertionCount();
  } catch (error) {
    abandon(error);
    thrown.push(error);
  }
  for (const hook of suites.toReversed().flatMap((suite) => suite.afterEach)) await call(hook).catch((error) => thrown.push(error));
  if (thrown.length > 0) throw thrown[0];
}
