export default function () {
  function queueMicrotask(callback: () => void): void {
    if (typeof callback !== "function") throw new TypeError("queueMicrotask: the callback must be a function");
    // A throw is an unhandled rejection, which fails the logic.
    void Promise.resolve().then(() => void callback());
  }

  async function fetch(): Promise<never> {
    throw new TypeError('fetch is not available in logic: use HttpAgent from "@fstnetwork/loc-logic-sdk"');
  }

  return { self: globalThis, global: globalThis, queueMicrotask, fetch };
}
