import { cases } from "./_cases.js";

// Gives what the scenario noted by the time it called done.
const order = (scenario) => new Promise((resolve) => {
  const notes = [];
  scenario((note) => notes.push(note), () => resolve(notes));
});

export const run = cases({
  "promises before timers": () => order((note, done) => {
    setTimeout(() => note("timer"));
    setTimeout(done);
    Promise.resolve("promise").then(note);
    note("sync");
  }),
  "equal delays in order, with promises between": () => order((note, done) => {
    setTimeout(() => Promise.resolve("a").then(note), 1);
    setTimeout(note, 0, "b");
    setTimeout(note, "not a number", "c");
    setTimeout(done, 1);
  }),
  cleared: () => order((note, done) => {
    clearTimeout(setTimeout(note, 1, "timeout"));
    clearImmediate(setImmediate(note, "immediate"));
    clearTimeout(undefined);
    setTimeout(done, 2);
  }),
  interval: () => order((note, done) => {
    const id = setInterval(() => {
      if (note("tick") === 3) done(clearInterval(id));
    }, 1);
  }),
  immediate: () => new Promise((resolve) => setImmediate((...args) => resolve(args), 1, 2)),
  "a callback that is no function": () => setTimeout("1 + 1"),
});
