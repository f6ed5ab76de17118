import { describe, expect, test } from "loc-host/test";

class Point {
  constructor(readonly x: number) {}
}

class Page extends Point {
  *[Symbol.iterator](): Iterator<number> {}
}

function cycle(): object {
  const node: Record<string, unknown> = { a: 1 };
  return Object.assign(node, { node });
}

const thrower = (): never => {
  throw new RangeError("too far");
};

// A matcher, a value, arguments that it passes with, and arguments that it fails with.
const cases: [string, unknown, unknown[] | null, unknown[] | null][] = [
  ["toBe", NaN, [NaN], [0]],
  ["toBe", 0, [0], [-0]],
  ["toBe", {}, null, [{}]],
  ["toEqual", { a: [1, { b: 2 }], c: undefined }, [{ a: [1, { b: 2 }] }], [{ a: [1, { b: 3 }] }]],
  ["toEqual", { a: 1, b: 2 }, null, [{ a: 1 }]],
  ["toEqual", { a: 1 }, [{ a: 1, b: undefined }], [{ a: 1, b: null }]],
  ["toEqual", [1, undefined], null, [[1]]],
  ["toEqual", [], null, [{}]],
  ["toEqual", "1", ["1"], [1]],
  ["toEqual", new Point(1), [{ x: 1 }], [{ x: 2 }]],
  ["toEqual", new Date(5), [new Date(5)], [new Date(6)]],
  ["toEqual", /a/g, [/a/g], [/a/i]],
  ["toEqual", new URL("https://a.example"), [new URL("https://a.example/")], [new URL("https://b.example")]],
  ["toEqual", new Headers({ a: "1" }), [new Headers({ A: "1" })], [new Headers({ a: "2" })]],
  ["toEqual", new Error("a"), [new Error("a")], [new Error("b")]],
  ["toEqual", new Set([{ a: 1 }, 2]), [new Set([2, { a: 1 }])], [new Set([2, { a: 2 }])]],
  ["toEqual", new Set([{ a: 1 }, { a: 2 }]), null, [new Set([{ a: 1 }, { a: 1 }])]],
  ["toEqual", new Map([["a", [1]]]), [new Map([["a", [1]]])], [new Map([["a", [2]]])]],
  ["toEqual", Uint8Array.of(1, 2), [Uint8Array.of(1, 2)], [[1, 2]]],
  ["toEqual", Uint8Array.of(1).buffer, [Uint8Array.of(1).buffer], [Uint8Array.of(2).buffer]],
  ["toEqual", cycle(), [cycle()], [{ a: 1, node: {} }]],
  ["toEqual", new Error("a", { cause: 1 }), [new Error("a", { cause: 1 })], [new Error("a", { cause: 2 })]],
  ["toEqual", new Page(1), [new Page(1)], [new Page(2)]],
  ["toEqual", new Blob(["a"]), null, [{}]],
  ["toEqual", [1].values(), null, [{}]],
  ["toEqual", new ArrayBuffer(1), null, [new DataView(new ArrayBuffer(1))]],
  ["toMatchObject", new Response(null, { status: 404 }), [{ status: 404 }], [{ status: 200 }]],
  ["toEqual", 1n, [1n], [1]],
  ["toStrictEqual", { a: undefined }, [{ a: undefined }], [{}]],
  ["toStrictEqual", new Point(1), [new Point(1)], [{ x: 1 }]],
  ["toMatchObject", { a: [{ b: 1, c: 2 }], d: 3 }, [{ a: [{ b: 1 }] }], [{ a: [] }]],
  ["toMatchObject", {}, [{}], [{ a: undefined }]],
  ["toMatchObject", new RangeError("a"), [{ name: "RangeError" }], [{ message: "b" }]],
  ["toEqual", [1, "a", {}], [[expect.any(Number), expect.any(String), expect.any(Object)]], [[1, expect.any(Number), {}]]],
  ["toEqual", { a: 0, b: null }, [{ a: expect.anything(), b: null }], [{ a: 0, b: expect.anything() }]],
  ["toEqual", {}, null, [{ a: expect.anything() }]],
  ["toEqual", { a: 1, b: 2 }, [expect.objectContaining({ a: 1 })], [expect.not.objectContaining({ a: 1 })]],
  ["toEqual", [1, 2, 3], [expect.arrayContaining([3, 1])], [expect.arrayContaining([4])]],
  ["toEqual", "abc", [expect.stringContaining("b")], [expect.stringMatching(/^b/)]],
  ["toEqual", 0.1 + 0.2, [expect.closeTo(0.3, 5)], [expect.closeTo(0.31)]],
  ["toBeDefined", null, [], null], ["toBeDefined", undefined, null, []],
  ["toBeUndefined", undefined, [], null], ["toBeUndefined", null, null, []],
  ["toBeNull", null, [], null], ["toBeNull", undefined, null, []],
  ["toBeNaN", NaN, [], null], ["toBeNaN", "a", null, []],
  ["toBeTruthy", "0", [], null], ["toBeTruthy", 0, null, []],
  ["toBeFalsy", "", [], null], ["toBeFalsy", [], null, []],
  ["toBeInstanceOf", new RangeError(), [Error], [TypeError]],
  ["toBeGreaterThan", 2, [1], [2]],
  ["toBeGreaterThanOrEqual", 2, [2], [3n]],
  ["toBeLessThan", 2, [3], [2]],
  ["toBeLessThanOrEqual", 2, [2], [1]],
  ["toBeCloseTo", 1.004, [1], [1, 3]],
  ["toMatch", "a.c", [/^a/g], ["a.*"]],
  ["toContain", "abc", ["bc"], ["d"]],
  ["toContain", new Set([1, {}]), [1], [{}]],
  ["toContainEqual", [{ a: 1 }], [{ a: 1 }], [{ a: 2 }]],
  ["toHaveLength", "ab", [2], [1]],
  ["toHaveProperty", { a: [{ b: 1 }] }, ["a[0].b", 1], ["a.0.b", 2]],
  ["toHaveProperty", { "a.b": undefined }, [["a.b"]], [["a", "b"]]],
  ["toThrow", thrower, ["far"], [/^far/]],
  ["toThrow", thrower, [RangeError], [TypeError]],
  ["toThrowError", thrower, [new Error("too far")], [new Error("far")]],
  ["toThrowError", thrower, null, [new Error("too far", { cause: 1 })]],
  ["toThrow", () => 1, null, []],
];

/** It uses no matcher, so that a broken one cannot vouch for itself. */
async function failure(assertion: () => unknown): Promise<string> {
  try {
    await assertion();
  } catch (error) {
    if ((error as Error).name === "AssertionError") return (error as Error).message;
    throw error;
  }
  throw new Error(`this should have failed: ${assertion}`);
}

test.each(cases)("%s %j", async (matcher, value, passing, failing) => {
  const call = (on: unknown, args: unknown[]): unknown => (on as Record<string, (...args: unknown[]) => unknown>)[matcher](...args);
  if (passing) {
    call(expect(value), passing);
    await call(expect(Promise.resolve(value)).resolves, passing);
    await failure(() => call(expect(value).not, passing));
  }
  if (failing) {
    call(expect(value).not, failing);
    await failure(() => call(expect(value), failing));
    await failure(() => call(expect(Promise.resolve(value)).resolves, failing));
  }
});

test("a value that a matcher cannot judge fails with not, too", async () => {
  expect(await failure(() => expect(undefined).not.toContain(1))).toContain("must be an array");
  expect(await failure(() => expect("2").not.toBeGreaterThan(3))).toContain('must be a number, but is "2"');
  expect(await failure(() => expect(async () => thrower()).not.toThrow())).toContain("rejects.toThrow");
  expect(await failure(() => expect(thrower).not.toThrow({ code: 1 } as never))).toContain("a class or an error");
  expect(await failure(() => (expect(1).toBeTruthy as (no: boolean) => void)(false))).toContain("must be left out");
  expect(await failure(() => expect({}).not.toHaveProperty([]))).toContain("must be a path");
});

test("values that hide their contents are not taken for equal", () => {
  expect(() => expect([1].values()).toEqual([2].values())).toThrow("cannot be compared");
  expect(() => expect(new Blob(["a"])).not.toEqual(new Blob(["b"]))).toThrow("cannot be compared");
});

test("long strings are shown from where they differ", async () => {
  expect(await failure(() => expect(`${"x".repeat(900)}a`).toBe(`${"x".repeat(900)}b`))).toMatch(/Expected: …"x+b"\nReceived: …"x+a"/);
});

describe("promises", () => {
  test("rejects judges the error", async () => {
    await expect(Promise.reject(new RangeError("too far"))).rejects.toThrow("far");
    await expect(async () => thrower()).rejects.toMatchObject({ name: "RangeError" });
    await expect(Promise.reject(7)).rejects.not.toBe(8);
  });

  test("the other outcome fails, also with not", async () => {
    expect(await failure(() => expect(Promise.resolve(1)).rejects.not.toBe(2))).toContain("was resolved with 1");
    expect(await failure(() => expect(Promise.reject(1)).resolves.not.toBe(2))).toContain("was rejected with 1");
    expect(await failure(() => expect(1).resolves.toBe(1))).toContain("must be a promise");
  });

  test("an assertion may be returned", () => expect(Promise.resolve(1)).resolves.toBe(1));
  test("or awaited with others", () => Promise.all([1, 2].map((n) => expect(Promise.resolve(n)).resolves.toBe(n))));
});

test("seeded values equal their copies, and no copy with one change", () => {
  let seed = 1;
  const below = (limit: number): number => (seed = (seed * 48271) % 2147483647) % limit;
  const some = (depth: number): unknown[] => Array.from({ length: below(4) }, () => make(depth - 1));
  const make = (depth: number): unknown =>
    [() => below(3), () => String(below(3)), () => null, () => some(depth), () => ({ ...some(depth) })][below(depth > 0 ? 5 : 3)]();
  for (let round = 0; round < 300; round++) {
    const [a, b] = [make(3), make(3)];
    expect(a).toStrictEqual(structuredClone(a));
    (JSON.stringify(a) === JSON.stringify(b) ? expect(a) : expect(a).not).toEqual(b);
  }
});
