import { cases } from "./_cases.js";

// Gives the lines and columns of the frames in this file, from the throw up to the case.
const where = (fail) => async () => {
  try {
    await fail();
  } catch (error) {
    const frames = [...error.stack.matchAll(/at (async )?.*stacks\.js:(\d+):(\d+)/g)];
    return frames.filter(([, , line]) => line > 12).map(([, async, line, column]) => `${async ?? ""}${line}:${column}`);
  }
};

class Base extends Error {}
class Derived extends Base {
  constructor() {
    super("derived");
  }
}

function fail() {
  throw new Error("x");
}

async function later() {
  await Promise.resolve();
  fail();
}

const nothing = {}.missing;
const object = { fail, inner: { fail }, self: () => object };

export const run = cases({
  call: where(() => fail()),
  method: where(() => object.inner.fail()),
  "method on its own line": where(() => object
    .self()
    .fail()),
  "computed method": where(() => object[["fa", "il"].join("")]()),
  "call of a call": where(() => (() => fail)()()),
  "after text that is not ASCII": where(() => ["é😀中", /é😀/, fail()]),
  "in a template": where(() => `a ${fail()}`),
  callback: where(() => [1].map(() => fail())),
  constructor: where(() => new (class { constructor() { fail(); } })()),
  getter: where(() => ({ get value() { return fail(); } }).value),
  subclass: where(() => { throw new Derived(); }),
  "subclass with no constructor": where(() => { throw new Base(); }),
  "made elsewhere": where(() => { const error = new Error("x"); throw error; }),
  rethrown: where(() => { try { fail(); } catch (error) { error.seen = true; throw error; } }),
  "before the first await": where(async () => { await (async () => fail())(); }),
  awaited: where(async () => { await later(); }),
  "awaited in an expression": where(async () => { const length = (await later()).length; return length; }),
  "awaited as an argument": where(async () => String(await later())),
  "property of undefined": where(() => nothing.name),
  "deep property of undefined": where(() => object.inner.absent.name),
  "method of undefined": where(() => nothing.trim()),
  "deep method of undefined": where(() => object.absent.trim()),
  "method of an undefined result": where(() => [].pop().trim()),
  "element of undefined": where(() => nothing[0]),
  "no such method": where(() => object.absent(1, 2)),
  "no such name": where(() => 1 + absent), // oxlint-disable-line no-undef
  "built-in": where(() => "x".repeat(-1)),
  "bad JSON": where(() => JSON.parse("{")),
  "assignment to undefined": where(() => { nothing.name = 1; }),
  generator: where(() => (function* () { yield fail(); })().next()),
});
