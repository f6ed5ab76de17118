/// <reference lib="dom" />
import { agent } from "./host";
import { withFetch, type HostClient } from "./http-client";

/** Calls HTTP services. */
export interface HttpAgent {
  /** Gives a client for the connection of that name. */
  acquire(name: string): Promise<HttpAgentClient>;
}

/** Sends requests to one connection. They run at the same time, as in a browser. */
export interface HttpAgentClient {
  /**
   * The standard `fetch`, for a path below the connection's URL. An answer of any status is returned,
   * and a network failure is a `TypeError`.
   *
   * ```js
   * const response = await billing.fetch("/invoices", { method: "POST", body: JSON.stringify(invoice) });
   * ```
   */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
}

const host = /* @__PURE__ */ agent<{ acquire(name: string): Promise<HostClient> }>("HttpAgent");

export const HttpAgent: HttpAgent = {
  acquire(name) {
    return host.acquire(name).then(withFetch);
  },
};
