import type { EventTargetExports } from "./event-target.ts";

interface Native {
  eventTarget(): EventTargetExports;
}

export default function (native: Native) {
  const { fire, defineHandler } = native.eventTarget();
  const internal = Symbol();
  const longestDelay = 2 ** 31 - 1; // past it, setTimeout fires at once
  let abort!: (signal: AbortSignal, reason: unknown) => void;

  class AbortSignal extends EventTarget {
    /** Undefined until the signal is aborted, and never after. */
    #reason: unknown;
    /** For a signal from `any`, those that it follows. None of them is from `any`. */
    #sources?: AbortSignal[];
    #followers: AbortSignal[] = [];

    static {
      abort = (signal, reason) => {
        if (signal.#reason !== undefined) return;
        if (reason === undefined) reason = new DOMException("This operation was aborted", "AbortError");
        const aborted = [signal, ...signal.#followers].filter((each) => each.#reason === undefined);
        signal.#followers = [];
        for (const each of aborted) each.#reason = reason;
        for (const each of aborted) fire(each, "abort");
      };
    }

    constructor(key?: symbol) {
      if (key !== internal) throw new TypeError("Illegal constructor: use an AbortController");
      super();
    }

    static abort(reason?: unknown): AbortSignal {
      const signal = new AbortSignal(internal);
      abort(signal, reason);
      return signal;
    }

    static timeout(delay: number): AbortSignal {
      if (typeof delay !== "number") throw new TypeError("AbortSignal.timeout: the delay must be a number");
      if (!(delay >= 0 && delay < Infinity)) throw new RangeError(`AbortSignal.timeout: the delay cannot be ${delay}`);
      const signal = new AbortSignal(internal);
      const expire = (): void => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
      setTimeout(expire, Math.min(delay, longestDelay)).unref();
      return signal;
    }

    static any(signals: Iterable<AbortSignal>): AbortSignal {
      const given = [...signals];
      if (!given.every((each) => each instanceof AbortSignal)) throw new TypeError("AbortSignal.any takes only AbortSignals");
      const aborted = given.find((each) => each.aborted);
      if (aborted) return AbortSignal.abort(aborted.#reason);
      const signal = new AbortSignal(internal);
      signal.#sources = [...new Set(given.flatMap((each) => each.#sources ?? each))];
      for (const source of signal.#sources) source.#followers.push(signal);
      return signal;
    }

    get aborted(): boolean { return this.#reason !== undefined; }
    get reason(): unknown { return this.#reason; }
    get [Symbol.toStringTag](): string { return "AbortSignal"; }

    throwIfAborted(): void {
      if (this.aborted) throw this.#reason;
    }
  }
  defineHandler(AbortSignal.prototype, "abort");

  class AbortController {
    #signal = new AbortSignal(internal);

    get signal(): AbortSignal { return this.#signal; }
    get [Symbol.toStringTag](): string { return "AbortController"; }

    abort(reason?: unknown): void {
      abort(this.#signal, reason);
    }
  }

  return { AbortController, AbortSignal };
}
