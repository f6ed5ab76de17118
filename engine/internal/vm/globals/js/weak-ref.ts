// The standard lets an engine keep every target for ever, and a runtime does not live long.
export default function () {
  class WeakRef<T extends object> {
    #target: T;

    constructor(target: T) {
      if (Object(target) !== target && typeof target !== "symbol") throw new TypeError("WeakRef: the target must be an object");
      this.#target = target;
    }

    deref(): T {
      return this.#target;
    }
  }

  class FinalizationRegistry {
    #tokens = new WeakSet<object>();

    register(_target: object, _held: unknown, token?: object): void {
      if (token !== undefined) this.#tokens.add(token);
    }

    unregister(token: object): boolean {
      return this.#tokens.delete(token);
    }
  }
  return { WeakRef, FinalizationRegistry };
}
