import { cases } from "./_cases.js";

const failure = (promises) => Promise.any(promises).catch((error) => [error.name, error instanceof AggregateError && error.message, error.errors]);
const later = (reason) => new Promise((_, reject) => setTimeout(reject, 1, reason));

export const run = cases({
  "all rejected": () => failure([later("a"), Promise.reject("b")]),
  none: () => failure([]),
  "not iterable": () => failure(5),
  "one fulfilled": () => Promise.any(new Set([Promise.reject("a"), 2, 3])),
  "a subclass": () => (class Task extends Promise {}).any([1]).constructor.name,
  "name and length": () => [Promise.any.name, Promise.any.length],
  order: async () => {
    const order = [];
    const any = Promise.any([Promise.reject("a"), Promise.reject("b")]).catch(() => order.push("any"));
    await Promise.resolve().then(() => order.push(1)).then(() => order.push(2)).then(() => order.push(3));
    await any;
    return order;
  },
});
