/* oxlint-disable no-unused-vars, no-unassigned-vars */
export const seen = {};

function note(name, use) {
  try {
    seen[name] = String(use());
  } catch (error) {
    seen[name] = `${error.name}: ${error.message}`;
  }
}

const over = (n) => n > LIMIT;
function useAll(when) {
  note(`${when} const`, () => over(1e6));
  note(`${when} typeof`, () => typeof LIMIT);
  note(`${when} shorthand`, () => JSON.stringify({ LIMIT }));
  note(`${when} second declarator`, () => second);
  note(`${when} undefined`, () => nothing);
  note(`${when} destructured`, () => [part, fallback, rest.length]);
  note(`${when} class`, () => new Shape().constructor.name);
  note(`${when} call`, () => later());
  note(`${when} let without a value`, () => empty);
  note(`${when} assignment`, () => (count = 5));
  note(`${when} increment`, () => count++);
  note(`${when} pattern`, () => ([count = 1] = []));
  note(`${when} var`, () => [hoisted, bare]);
}

useAll("before");
export const LIMIT = 100, second = LIMIT + 1;
const nothing = undefined;
const { part, fallback = part, other: [...rest] } = { other: [1] };
class Shape {}
const later = () => "later";
let empty;
let count = 0;
var hoisted = 1;
var bare;
useAll("after");
