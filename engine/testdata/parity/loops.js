import { cases } from "./_cases.js";

const numbers = () => Array.from({ length: 100 }, (_, i) => i);

function extended(text) {
  let count = 0;
  text = `<${count++}${text}${count++}|${text}>`;
  text = `${text}`;
  return text;
}

export const run = cases({
  "a template that extends its variable": () => ["é", 1, null, { valueOf: () => 1, toString: () => "text" }].map(extended),
  "a template of a symbol": () => extended(Symbol("s")),
  queue: () => {
    const queue = numbers();
    return [queue.shift(), queue.shift(5), queue.unshift("a", "b"), queue.unshift(), queue];
  },
  "a queue with holes": () => {
    const queue = numbers();
    delete queue[0];
    delete queue[2];
    return [queue.shift() === undefined, 1 in queue, queue.unshift(7), 2 in queue, queue.length];
  },
  "a queue of a class": () => {
    let made = 0;
    class Queue extends Array {
      count = ++made;
    }
    const queue = Queue.from(numbers());
    return [queue.shift(), queue.unshift(1), made];
  },
  "a queue with a constructor of its own": () => Object.assign(numbers(), { constructor: 5 }).shift(),
  "shifting a frozen array": () => Object.freeze(numbers()).shift(),
  "unshifting an array that cannot grow": () => Object.preventExtensions(numbers()).unshift(1),
});
