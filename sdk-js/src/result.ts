import { agent } from "./host";

/**
 * Sets what the task answers. The last call wins, and whatever was set before the railway
 * switched is discarded.
 */
export interface ResultAgent {
  /**
   * Sets the result to a snapshot of the value, taken as by `SessionStorageAgent.putJson`. A `Uint8Array`
   * or an `ArrayBuffer` is kept as bytes.
   */
  finalize(value: unknown): ResultAgent;
  /** Sets the HTTP status, from 200 to 599. */
  httpStatusCode(code: number): ResultAgent;
  /** Sets an HTTP header. Each `set-cookie` is sent as a header of its own. */
  httpHeader(name: string, value: string): ResultAgent;
}

export const ResultAgent: ResultAgent = /* @__PURE__ */ agent("ResultAgent");
