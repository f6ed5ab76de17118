interface Native {
  crypto(): object;
  error(type: string, code: string, message: string): Error;
  machine(): [system: string, architecture: string, cores: number];
  promiseState(promise: Promise<unknown>): unknown[];
}

export default function (native: Native) {
  let env: object = { NODE_ENV: "production" };
  /** No event of a process, such as "exit", ever reaches logic. */
  const listen = (): object => process;

  /** What packages get for process. It tells nothing of the host's environment. */
  const process = {
    browser: true,
    version: "v22.12.0",
    versions: {},
    argv: [],
    on: listen,
    once: listen,
    off: listen,
    removeListener: listen,

    get platform(): string {
      return native.machine()[0];
    },

    /** Logic can give packages variables by making a global process of its own. */
    get env(): object {
      const own = (globalThis as any).process;
      return own === process ? env : (own?.env ?? env);
    },

    set env(variables: object) {
      env = variables;
    },

    nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
      if (typeof callback !== "function") throw native.error("TypeError", "ERR_INVALID_ARG_TYPE", "process.nextTick: the callback must be a function");
      // A throw is an unhandled rejection, which fails the logic.
      void Promise.resolve().then(() => void callback(...args));
    },

    emitWarning(warning: string | Error, type?: unknown): void {
      console.warn(typeof warning === "string" ? `${typeof type === "string" ? type : "Warning"}: ${warning}` : `${warning}`);
    },

    cwd(): never {
      throw new TypeError("process.cwd is not available in logic, which has no working folder. Use an absolute path.");
    },
  };

  return { __node: { process, crypto: native.crypto, error: native.error, promiseState: native.promiseState } };
}
