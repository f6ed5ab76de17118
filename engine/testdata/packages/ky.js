import ky from "ky";
import { cases } from "../parity/_cases.js";

// Answers with each of the statuses in turn, and with what it was sent.
function client(...statuses) {
  const fetch = async (request) => {
    const sent = { method: request.method, url: request.url, type: request.headers.get("content-type"), body: await request.text() };
    return Response.json(sent, { status: statuses.shift() });
  };
  return ky.create({ fetch, prefixUrl: "https://shop.example", retry: { limit: 2, delay: () => 1 } });
}

export const run = cases({
  get: () => client(200).get("orders", { searchParams: { page: 2 } }).json(),
  post: () => client(201).post("orders", { json: { id: 7 } }).json(),
  retry: () => client(503, 500, 200).put("orders/7", { body: "again" }).json(),
  failure: () => client(404).get("none").catch(async (error) => [error.name, error.message, await error.response.json()]),
  hooks: () => client(200).get("a", { hooks: { afterResponse: [async (_request, _options, response) => new Response((await response.json()).url)] } }).text(),
  timeout: () => ky("https://shop.example", { timeout: 1, retry: 0, fetch: () => new Promise(() => {}) }),
});
