import type { HttpAgentClient } from "./http";

/** The Go agent's client. */
export interface HostClient {
  fetch(path: string, method: string, headers?: [string, string][], body?: Uint8Array | string, redirect?: string, id?: number): Promise<Answer>;
  abort(id: number): void;
}

interface Answer {
  status: number;
  statusText: string;
  url: string;
  redirected: boolean;
  headers: [string, string][];
  body: Uint8Array<ArrayBuffer>;
}

/** Puts the Fetch API in front of the Go agent's client. */
export function withFetch(host: HostClient): HttpAgentClient {
  let lastId = 0;

  async function send(path: string, request: Request, signal?: AbortSignal | null): Promise<Answer> {
    const headers: [string, string][] = [];
    request.headers.forEach((value, name) => headers.push([name, value]));
    const body = contentOf(request);
    if (!signal) return await host.fetch(path, request.method, headers, body, request.redirect);

    signal.throwIfAborted();
    const id = ++lastId;
    const abort = (): void => host.abort(id);
    signal.addEventListener("abort", abort);
    try {
      return await host.fetch(path, request.method, headers, body, request.redirect, id);
    } catch (error) {
      throw signal.aborted ? blame(signal.reason, error as Error) : error;
    } finally {
      signal.removeEventListener("abort", abort);
    }
  }

  return {
    async fetch(input, init) {
      if (typeof input === "string" && init === undefined) return toResponse(await host.fetch(input, "GET"));
      const plain = typeof input === "string" ? plainOptions(init) : undefined;
      if (plain) return toResponse(await host.fetch(input as string, plain.method, plain.headers, plain.body));
      if (input instanceof Request) {
        const request = new Request(input, init);
        return toResponse(await send(request.url, request, request.signal));
      }
      // A Request checks the options and encodes the body, but takes no relative URL.
      const path = input instanceof URL ? input.href : input;
      return toResponse(await send(path, new Request("http://connection/", init), init?.signal));
    },
  };
}

interface PlainOptions {
  method: string;
  headers: [string, string][];
  body: string | undefined;
}

/**
 * Reads the usual options: a common method, an object of ordinary headers, and text as the body. A `Request`
 * would pass these on as they are, and loading its class costs a task more than the call does. Any other options,
 * right or wrong, give undefined.
 */
function plainOptions(init: RequestInit | undefined): PlainOptions | undefined {
  if (!isPlainObject(init)) return undefined;
  for (const key in init) {
    if (key !== "method" && key !== "headers" && key !== "body") return undefined;
  }
  const { method = "GET", headers = {}, body } = init;
  const takesBody = method === "POST" || method === "PUT" || method === "PATCH" || method === "DELETE";
  if (!takesBody && method !== "GET") return undefined;
  if (body !== undefined && !(takesBody && typeof body === "string")) return undefined;
  if (!isPlainObject(headers)) return undefined;

  const pairs: [string, string][] = [];
  let names = "\n";
  for (const given in headers) {
    const name = given.toLowerCase();
    const value = headers[given];
    const isOrdinary = typeof value === "string" && /^[a-z0-9-]+:[!-~]([ -~]*[!-~])?$/i.test(`${given}:${value}`) && !given.includes(":");
    if (!isOrdinary || names.includes(`\n${name}\n`)) return undefined;
    names += `${name}\n`;
    pairs.push([name, value]);
  }
  if (body !== undefined && !names.includes("\ncontent-type\n")) pairs.push(["content-type", "text/plain;charset=UTF-8"]);
  return { method, headers: pairs, body };
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The standard has fetch throw the signal's reason. It is told of any doubt and, if the host made it, which call it ended. */
function blame(reason: unknown, error: Error & { agent?: string; connection?: string; operation?: string; inDoubt?: true }): unknown {
  if (error.inDoubt && reason instanceof Error) Reflect.set(reason, "inDoubt", true);
  if (!(reason instanceof DOMException)) return reason;
  const stack = `${reason.name}: ${reason.message}${error.stack?.slice(error.stack.indexOf("\n    at "))}`;
  return Object.assign(reason, { agent: error.agent, connection: error.connection, operation: error.operation, stack });
}

/** The standard's ways to read a body all await, which would lose the caller's line. */
function contentOf(request: Request): Uint8Array {
  return (request as unknown as Record<symbol, () => Uint8Array>)[Symbol.for("loc-host.content")]!();
}

/** Response's constructor takes no URL, and not every status, so the host's has this further way in. */
function toResponse(answer: Answer): Response {
  return (Response as unknown as Record<symbol, (answer: Answer) => Response>)[Symbol.for("loc-host.fetched")]!(answer);
}
