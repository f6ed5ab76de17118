import { between, pick, print, random, sample, show, times } from "./_samples.js";

const comparators = {
  ascending: (a, b) => a.key - b.key,
  descending: (a, b) => -(a.key - b.key),
  "times -1": (a, b) => (a.key - b.key) * -1,
  fractions: (a, b) => (a.key - b.key) / 1000,
  "never 0": (a, b) => (a.key > b.key ? 1 : -1),
  booleans: (a, b) => a.key > b.key,
  texts: (a, b) => `${b.key - a.key}`,
  objects: (a, b) => ({ valueOf: () => -(a.key - b.key) }),
  nothing: () => {},
  // Some items have no rank, so this gives NaN and is not consistent.
  "missing ranks": (a, b) => a.rank - b.rank,
};

// Long rising and falling stretches make a merge take many items from one side.
function items(length) {
  const spread = pick([2, 10, 1000]);
  const order = pick([0, 0.9, 0.99]);
  let key = 0;
  let step = 1;
  return times(length, (_, id) => {
    key += step;
    if (random() > order) {
      key = between(0, spread);
      step = pick([-1, 0, 1, 1]);
    }
    return { id, key, rank: random() < 0.1 ? undefined : key };
  });
}

const ids = (list) => Array.from(list, ({ id }) => id).join(" ");

function generated() {
  for (const [name, compare] of Object.entries(comparators)) {
    for (const length of [0, 1, 2, 3, 5, 8, 21, 63, 64, 65, 300]) {
      const list = items(length);
      const indexes = Uint16Array.from(list.keys());
      const byIndex = (a, b) => compare(list[a], list[b]);
      console.log(name, "toSorted", ids(list.toSorted(compare)));
      // V8 sorts typed arrays in another way, which shows only with a comparator that is not consistent.
      if (!["never 0", "booleans", "missing ranks"].includes(name)) {
        console.log(name, "typed", indexes.toSorted(byIndex).join(), indexes.sort(byIndex).join());
      }
      console.log(name, "sort", ids(list.sort(compare)));
    }
  }
  for (let i = 0; i < 12; i++) console.log("long", ids(items(between(200, 1200)).sort(comparators["missing ranks"])));
  for (let i = 0; i < 6; i++) console.log("shuffled", ids(items(between(200, 600)).sort(() => random() - pick([0.1, 0.5]))));
}

function withGaps() {
  const list = times(between(0, 6), () => pick([1, 2, 3, null, undefined]));
  delete list[between(0, 6)];
  return [list];
}

function leftByThrow() {
  const list = [3, 2, 1, 5, 0];
  try {
    list.sort((a, b) => (a === 0 ? a.missing.key : a - b));
  } catch {
    return list;
  }
}

export function run() {
  const descending = (a, b) => -(a - b);
  const tied = [{ k: 1, n: "a" }, { k: 1, n: "b" }];
  print("ties", () => tied.sort((a, b) => -(a.k - b.k)));
  generated();
  sample(30, withGaps, {
    sort: (list) => list.sort(descending),
    toSorted: (list) => [list.toSorted(descending), list],
    "no comparator": (list) => [list.toSorted(), list.sort()],
    "like an array": (list) => show(Array.prototype.sort.call({ ...list, length: list.length }, descending)),
  });
  print("a comparator that throws", leftByThrow);
  print("a comparator that reads the array", (list) => list.sort((a, b) => list.indexOf(b) - list.indexOf(a)), [..."cabdfe"]);
  print("a comparator that empties the array", (list) => list.sort((a, b) => list.splice(0) && a - b), [3, 1, 2]);
  print("a proxy as comparator", () => [1, 3, 2].sort(new Proxy(descending, {})));
  print("a BigInt as result", () => [1n, 2n].sort((a, b) => a - b));
  print("no function", () => [2, 1].sort("descending"));
  print("frozen", () => Object.freeze([1, 2]).sort(descending));
  print("a subclass", () => (class extends Array {}).of(1, 2).toSorted(descending).constructor === Array);
  print("not typed", () => Uint8Array.prototype.sort.call([1, 2], descending));
  print("names", () => [[].sort, [].toSorted, Uint8Array.prototype.sort].map(({ name, length }) => [name, length]));
}
