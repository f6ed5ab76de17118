import { agent } from "./host";

/** Carries values from one logic to the next. They live for one task. */
export interface SessionStorageAgent {
  /** Gives a new copy of the value, or `null` if the key is missing. */
  get<T = unknown>(key: string): Promise<T | null>;
  /**
   * Stores a snapshot of the value, as `JSON.stringify` would see it. An `Error` keeps its fields.
   * A `Promise`, `Map`, `Set`, `ArrayBuffer`, `BigInt` or cycle is a `TypeError` that gives its path.
   */
  putJson(key: string, value: unknown): Promise<true>;
  /** Stores a string. */
  putString(key: string, value: string): Promise<true>;
  /** Stores bytes, or a string as UTF-8. `get` gives a `Uint8Array`. */
  putByteArray(key: string, value: ArrayBufferView | ArrayBuffer | number[] | string): Promise<true>;
  /** Forgets the key, if it is there. */
  delete(key: string): Promise<void>;
  /** The same as `delete`. */
  remove(key: string): Promise<void>;
}

export const SessionStorageAgent: SessionStorageAgent = /* @__PURE__ */ agent("SessionStorageAgent");
