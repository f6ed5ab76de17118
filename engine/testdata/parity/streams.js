import { cases } from "./_cases.js";

const failure = (promise) => promise.then(() => "fulfilled", (error) => error.name);
const bytes = (...texts) => ReadableStream.from(texts.map((text) => new TextEncoder().encode(text)));
const tick = () => new Promise((resolve) => setTimeout(resolve));

async function all(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk instanceof Uint8Array ? [...chunk] : chunk);
  return chunks;
}

export const run = cases({
  "a body": async () => {
    const response = new Response("ab");
    const before = [response.body === response.body, response.body instanceof ReadableStream, response.bodyUsed, response.body.locked];
    return [before, await all(response.body), response.bodyUsed, await failure(response.text()), new Response().body];
  },
  "a body that was read": async () => {
    const [early, late] = [new Response("a"), new Response("b")];
    return [early.body.locked, await early.text(), early.bodyUsed, await late.text(), late.body.locked, late.bodyUsed];
  },
  "a locked body": async () => {
    const response = new Response("a");
    const reader = response.body.getReader();
    const locked = [response.bodyUsed, await failure(response.text())];
    reader.releaseLock();
    return [locked, await failure(reader.read()), await response.text()];
  },
  "a cancelled body": async () => {
    const response = new Response("a");
    const copy = response.clone();
    void response.body.cancel();
    return [response.bodyUsed, await failure(response.text()), await copy.text()];
  },
  "a body passed on": async () => {
    const first = new Response("a");
    return [await new Response(first.body).text(), first.bodyUsed];
  },
  "a blob": async () => [await all(new Blob(["ab"]).stream()), await new Response(new Blob(["c"]).stream()).text()],
  "a stream as a body": async () => {
    const response = new Response(bytes("[1,", "2]"));
    return [response.headers.get("content-type"), await response.clone().json(), await response.text(), response.bodyUsed];
  },
  "a stream as a request's body": async () => {
    const request = new Request("https://shop.example", { method: "POST", body: bytes("a", "b"), duplex: "half" });
    return [await request.clone().text(), await new Request(request).text(), request.bodyUsed];
  },
  "a request needs duplex": () => new Request("https://shop.example", { method: "POST", body: bytes("a") }),
  "an iterable as a body": () => new Response((async function* () { yield "a"; yield new Uint8Array([98]); })()).text(),
  "a chunk that is no bytes": () => new Response(ReadableStream.from([1])).text(),
  "pulls only while there is room": async () => {
    const seen = [];
    let next = 0;
    const reader = new ReadableStream({
      pull(controller) { seen.push(controller.desiredSize); controller.enqueue(next++); },
      cancel(reason) { seen.push(reason); },
    }, { highWaterMark: 2 }).getReader();
    await tick();
    const first = await reader.read();
    await tick();
    await reader.cancel("enough");
    return [seen, first.value, (await reader.read()).done, await reader.closed];
  },
  "a failing source": async () => {
    const branches = new ReadableStream({ pull() { throw new RangeError("no"); } }).tee();
    return Promise.all(branches.map((branch) => failure(all(branch))));
  },
  "enqueue after close": () => new ReadableStream({ start(controller) { controller.close(); controller.enqueue(1); } }),
  tee: () => Promise.all(ReadableStream.from([1, Promise.resolve(2), 3]).tee().map(all)),
  "break cancels": async () => {
    let cancelled = false;
    const stream = new ReadableStream({ pull: (controller) => controller.enqueue(1), cancel: () => (cancelled = true) });
    for await (const chunk of stream) if (chunk) break;
    return [cancelled, stream.locked];
  },
});
