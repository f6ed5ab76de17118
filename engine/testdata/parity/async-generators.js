/* oxlint-disable require-yield */
import { cases } from "./_cases.js";

const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

async function collect(source) {
  const items = [];
  for await (const item of source) items.push(item);
  return items;
}

export const run = cases({
  "a finally that awaits, left by break": async () => {
    let closed = false;
    async function* rows() {
      try {
        yield 1;
      } finally {
        await pause();
        closed = true;
      }
    }
    for await (const row of rows()) if (row) break;
    return closed;
  },
  "two loops over one generator": async () => {
    async function* rows() {
      for (let i = 0; i < 6; i++) {
        await pause();
        yield i;
      }
    }
    const shared = rows();
    return Promise.all([collect(shared), collect(shared)]);
  },
  "a loop that is entered again after it failed": () => {
    async function* retry() {
      for (const fails of [true, false]) {
        try {
          for await (const item of [1]) {
            if (fails) throw new Error("once");
            yield item;
          }
        } catch (error) {
          yield error.message;
        }
      }
    }
    return collect(retry());
  },
  "a returned rejection is caught": () => collect((async function* () {
    try {
      return Promise.reject(new Error("late"));
    } catch (error) {
      yield error.message;
    }
  })()),
  "methods, with this, super and arguments": () => {
    class Base {
      async *items(first) {
        yield first;
      }
    }
    class Derived extends Base {
      #own = 2;
      async *items(first, { last } = { last: 4 }) {
        yield* super.items(first);
        yield this.#own;
        yield arguments.length;
        yield last;
      }
    }
    return collect(new Derived().items(1));
  },
  "what it is": () => {
    const generator = (async function* () {})();
    return [String(generator), Object.keys(generator), generator[Symbol.asyncIterator]() === generator, Symbol.iterator in generator];
  },
  "a plain generator delegates to the plain iterator": () => {
    const both = { *[Symbol.iterator]() { yield "plain"; }, async *[Symbol.asyncIterator]() { yield "async"; } };
    return [...(function* () { yield* both; })()];
  },
  "paging by recursion": async () => {
    async function* pages(number) {
      yield number;
      if (number < 300) yield* pages(number + 1);
    }
    return (await collect(pages(1))).length;
  },
  "a result that is no object": () => (async function* () {
    for await (const item of { [Symbol.asyncIterator]: () => ({ next: () => 5 }) }) yield item;
  })().next(),
  "not iterable": () => collect((async function* () { yield* 5; })()),
  "a request from inside": async () => {
    let second;
    const generator = (async function* () {
      second = generator.next();
      yield 1;
      yield 2;
    })();
    return [await generator.next(), await second];
  },
});
