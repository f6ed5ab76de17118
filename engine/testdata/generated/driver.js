// generated_test.go appends cases to this script. Each is a function, and the requests to make of its generator.
/* oxlint-disable no-unused-vars, no-thenable */
const cases = [];
let notes = [];

function show(value) {
  if (value instanceof Error) return value.name;
  return value?.then ? "a promise" : String(value);
}

const note = (what, value) => notes.push(`${what}=${show(value)}`);
const resolved = (value) => Promise.resolve(value);
const slow = (value) => resolved().then().then().then(() => value);
const thenable = (value) => ({ then: (resolve) => resolve(value) });

function rejected(error) {
  const promise = Promise.reject(error);
  promise.catch(() => {});
  return promise;
}

function plain(...items) {
  const next = () => (items.length > 0 ? { value: items.shift()(), done: false } : { value: "end", done: true });
  return { [Symbol.iterator]: () => ({ next, throw: (error) => ({ value: error, done: true }) }) };
}

function handMade(isAsync, methods) {
  const answer = isAsync ? resolved : (result) => result;
  let count = 0;
  const iterator = { next: () => answer({ value: count++, done: count > 2 }) };
  for (const method of methods) {
    iterator[method] = (value) => {
      note(`inner ${method}`, value);
      return answer({ value, done: count++ % 2 === 1 });
    };
  }
  return { [isAsync ? Symbol.asyncIterator : Symbol.iterator]: () => iterator };
}

// Gives a promise if the answer is one.
function request(index, make) {
  const answered = (result) => note(`answer ${index} ${result?.done}`, result?.value ?? result?.done ?? result);
  const failed = (error) => note(`failure ${index}`, error);
  try {
    const result = make();
    return result instanceof Promise ? result.then(answered, failed) : answered(result);
  } catch (error) {
    return failed(error);
  }
}

async function drive(start, requests) {
  const generator = start();
  if (generator instanceof Promise) return request(0, () => generator);
  const answers = [];
  for (const [index, [method, value, pause]] of requests.entries()) {
    answers.push(request(index, () => generator[method](value())));
    note("asked", index);
    if (pause === "turn") await resolved();
    if (pause === "answer") await answers.at(-1);
  }
  return Promise.all(answers);
}

export async function run() {
  for (const [index, [start, requests]] of cases.entries()) {
    notes = [];
    await drive(start, requests);
    console.log(`case ${index}: ${notes.join(", ")}`);
  }
}

