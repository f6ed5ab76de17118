import assert from "node:assert";
import { EventEmitter, once } from "node:events";
import path from "path";
import { parse, stringify } from "node:querystring";
import { Readable, Stream, Transform, Writable } from "stream";
import { pipeline } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";
import url from "node:url";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { cases } from "../parity/_cases.js";

export const run = cases({
  assert: () => {
    assert.deepStrictEqual({ a: [1] }, { a: [1] });
    assert.strictEqual(1, 2);
  },
  events: () => {
    const emitter = new EventEmitter();
    setTimeout(() => emitter.emit("done", 1, 2));
    return once(emitter, "done");
  },
  path: () => [path.join("a", "../b", "c.txt"), path.extname("a.tar.gz"), path.resolve("/a", "b"), path.relative("/a/b", "/a/c"), path.parse("/a/b.c")],
  querystring: () => [parse("a=1&a=2&b=%C3%A9+x"), stringify({ a: [1, 2], b: "é x" })],
  pipeline: async () => {
    const seen = [];
    const upper = new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()) });
    await pipeline(Readable.from(["a", "b"]), upper, new Writable({ write: (chunk, _, done) => done(void seen.push(`${chunk}`)) }));
    return [seen, upper instanceof Stream, upper instanceof EventEmitter];
  },
  "a failing pipeline": () => pipeline(Readable.from(["a"]), new Writable({ write: (_chunk, _, done) => done(new RangeError("no")) })),
  operators: () => Readable.from([1, 2, 3]).map((n) => n * 2).filter((n) => n > 2).toArray(),
  string_decoder: () => {
    const decoder = new StringDecoder("utf8");
    return [decoder.write(Buffer.from([0xe2, 0x82])), decoder.end(Buffer.from([0xac]))];
  },
  url: () => [url.parse("https://u@shop.example:81/a?b=1#c", true), url.resolve("/a/b", "c"), url.format({ protocol: "https", host: "shop.example", query: { a: 1 } })],
  zlib: async () => [`${zlib.gunzipSync(zlib.gzipSync("Zoë"))}`, `${await promisify(zlib.inflate)(await promisify(zlib.deflate)("Zoë"))}`],
});
