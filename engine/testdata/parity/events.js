import { attempt } from "./_attempt.js";
import { cases } from "./_cases.js";

const describe = (error) => [error.name, error.message, error.code, error instanceof Error, error instanceof DOMException];

export const run = cases({
  DOMException: () => [new DOMException(), new DOMException("a", "AbortError"), new DOMException(1, "Mine")].map((error) => [describe(error), `${error}`, error]),
  "DOMException's cause, constants and stack"() {
    const error = new DOMException("a", { name: "DataCloneError", cause: 1 });
    return [error.cause, error.code, error.ABORT_ERR, DOMException.TIMEOUT_ERR, error.stack.split("\n")[0]];
  },
  event() {
    const target = new (class extends EventTarget {})();
    const event = new CustomEvent("paid", { detail: { id: 1 }, cancelable: true });
    const state = () => [event.type, event.detail, event.eventPhase, event.target === target, event.currentTarget === target, event.composedPath().length, event.defaultPrevented, event.isTrusted];
    const seen = [state()];
    target.addEventListener("paid", function () {
      event.preventDefault();
      seen.push(this === target, state());
    });
    return [target.dispatchEvent(event), seen, state(), target.dispatchEvent(new Event("other")), new CustomEvent("a").detail];
  },
  listeners() {
    const target = new EventTarget();
    const controller = new AbortController();
    const seen = [];
    const twice = () => seen.push("added twice");
    const removed = () => seen.push("removed");
    target.addEventListener("a", twice);
    target.addEventListener("a", twice);
    target.addEventListener("a", () => target.removeEventListener("a", removed));
    target.addEventListener("a", removed);
    target.addEventListener("a", () => seen.push("once"), { once: true });
    target.addEventListener("a", () => seen.push("signal"), { signal: controller.signal });
    target.addEventListener("a", { handleEvent: (event) => event.stopImmediatePropagation() });
    target.addEventListener("a", () => seen.push("stopped"));
    target.dispatchEvent(new Event("a"));
    controller.abort();
    target.dispatchEvent(new Event("a"));
    return seen;
  },
  mistakes: () => [() => new Event(), () => new CustomEvent(), () => new EventTarget().dispatchEvent({ type: "a" }), () => new EventTarget().addEventListener("a", 1),
    () => new AbortSignal(), () => AbortSignal.timeout(-1), () => AbortSignal.timeout("1"), () => AbortSignal.any([1]), () => queueMicrotask(1)].map(attempt),
  abort() {
    const controller = new AbortController();
    const { signal } = controller;
    const seen = [signal.aborted, signal.reason, signal.onabort, signal.throwIfAborted()];
    signal.onabort = () => seen.push("replaced");
    signal.addEventListener("abort", (event) => seen.push(event.type, event.isTrusted));
    signal.onabort = () => seen.push("handler");
    controller.abort();
    controller.abort("again");
    return [seen, describe(signal.reason), attempt(() => signal.throwIfAborted()), AbortSignal.abort(0).reason];
  },
  any() {
    const [first, second] = [new AbortController(), new AbortController()];
    const either = AbortSignal.any([AbortSignal.any([first.signal]), second.signal]);
    const seen = [];
    either.onabort = () => seen.push(either.reason);
    first.abort("first");
    second.abort("second");
    return [seen, AbortSignal.any([second.signal, first.signal]).reason, AbortSignal.any([]).aborted];
  },
  timeout: () => new Promise((resolve) => {
    const alive = setTimeout(resolve, 60_000);
    AbortSignal.timeout(1).onabort = ({ target }) => resolve([describe(target.reason), clearTimeout(alive)]);
  }),
  async queueMicrotask() {
    const seen = [];
    Promise.resolve().then(() => seen.push(1));
    queueMicrotask((...args) => seen.push(args));
    Promise.resolve().then(() => seen.push(3));
    await seen.push(0);
    return seen;
  },
  performance() {
    const start = performance.now();
    return [start >= 0, performance.now() >= start, Math.round((performance.timeOrigin + start - Date.now()) / 3_600_000) === 0];
  },
  "timer handles"() {
    const timer = setTimeout(() => console.log("never"), 1);
    const seen = [timer.hasRef(), timer.unref() === timer, timer.hasRef(), timer.ref().hasRef(), +timer > 0, `${timer}` === `${+timer}`];
    clearTimeout(+timer);
    timer.refresh();
    return seen;
  },
  "refresh after firing": () => new Promise((resolve) => {
    let count = 0;
    const timer = setTimeout(function () {
      if (++count < 3) timer.refresh();
      else resolve([count, this === timer]);
    }, 1);
  }),
});
