import { agent } from "./host";

/**
 * Keeps values across the tasks of one process. Each `put` takes the seconds that its value is to live:
 * 300 by default, and 86,400 at most.
 */
export interface LocalStorageAgent {
  /** Gives the value, or `null` if the key is missing or has expired. */
  get<T = unknown>(key: string): Promise<T | null>;
  /** Stores a snapshot of the value, as `SessionStorageAgent.putJson` does. */
  putJson(key: string, value: unknown, seconds?: number): Promise<true>;
  /** Stores a string. */
  putString(key: string, value: string, seconds?: number): Promise<true>;
  /** Stores bytes, or a string as UTF-8. `get` gives a `Uint8Array`. */
  putByteArray(key: string, value: ArrayBufferView | ArrayBuffer | number[] | string, seconds?: number): Promise<true>;
  /**
   * Stores bytes or a snapshot of any other value, unless the key has one that has not expired. Tells whether it stored.
   * Of several tasks that try at once, on any machines, exactly one does.
   */
  putIfAbsent(key: string, value: unknown, seconds?: number): Promise<boolean>;
  /** Forgets the key, if it is there. */
  delete(key: string): Promise<void>;
  /** The same as `delete`. */
  remove(key: string): Promise<void>;
}

export const LocalStorageAgent: LocalStorageAgent = /* @__PURE__ */ agent("LocalStorageAgent");
