// What the conformance suite's logic checks its results with.

function show(value) {
  return JSON.stringify(value, (_, v) => {
    if (v instanceof Uint8Array) return `Uint8Array(${v.join()})`;
    if (typeof v === "bigint") return `${v}n`;
    if (v === undefined || (typeof v === "number" && !Number.isFinite(v))) return `<${v}>`;
    return v;
  });
}

export function same(got, want) {
  if (show(got) !== show(want)) throw new Error(`got ${show(got)}, want ${show(want)}`);
}

// Gives the error that the promise is rejected with, whose message must match the pattern.
export async function fails(promise, pattern) {
  let value;
  try {
    value = await promise;
  } catch (error) {
    if (pattern.test(error.message)) return error;
    throw new Error(`got the error "${error.message}", want ${pattern}`);
  }
  throw new Error(`got ${show(value)}, want an error that matches ${pattern}`);
}

// Gives the first column of the first row.
export async function one(db, sql, params) {
  return Object.values((await db.query(sql, params)).rows[0])[0];
}

// Gives the first column of every row.
export async function column(db, sql) {
  return (await db.query(sql)).rows.map((row) => Object.values(row)[0]);
}

// Gives one column of every row of a loop.
export async function collect(loop, name = "id") {
  const values = [];
  for await (const row of loop) values.push(row[name]);
  return values;
}

// Is like fails, for an error that must have the code CONNECTION_LOST, and inDoubt if it says so.
export async function lost(promise, pattern) {
  const { code, inDoubt, message } = await fails(promise, pattern);
  same([code, inDoubt], ["CONNECTION_LOST", message.includes("may or may not") || undefined]);
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
