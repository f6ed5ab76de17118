// The globals of logic that TypeScript's own libraries lack. Leave this file out where @types/node is in use.
/// <reference lib="esnext" />
/// <reference lib="dom" />

type BufferEncoding =
  | "ascii" | "base64" | "base64url" | "binary" | "hex" | "latin1" | "ucs2" | "ucs-2" | "utf8" | "utf-8" | "utf16le" | "utf-16le";

declare namespace Buffer {
  type Order = "LE" | "BE";
  type Integer = "Int" | "UInt" | "Uint";
  type Fixed = `${Integer}8` | `${`${Integer}${16 | 32}` | "Float" | "Double"}${Order}`;
  type Big = `Big${Integer}64${Order}`;
  type Numbers = Record<`read${Fixed}`, (offset?: number) => number> &
    Record<`write${Fixed}`, (value: number, offset?: number) => number> &
    Record<`read${Big}`, (offset?: number) => bigint> &
    Record<`write${Big}`, (value: bigint, offset?: number) => number> &
    Record<`read${Integer}${Order}`, (offset: number, byteLength: number) => number> &
    Record<`write${Integer}${Order}`, (value: number, offset: number, byteLength: number) => number>;
  type Content = string | number | Uint8Array;
}

/** Bytes, as in Node.js. */
interface Buffer extends Uint8Array<ArrayBuffer>, Buffer.Numbers {
  toString(encoding?: BufferEncoding, start?: number, end?: number): string;
  toJSON(): { type: "Buffer"; data: number[] };
  write(text: string, encoding?: BufferEncoding): number;
  write(text: string, offset: number, encoding?: BufferEncoding): number;
  write(text: string, offset: number, length: number, encoding?: BufferEncoding): number;
  fill(value: Buffer.Content, start?: number, end?: number, encoding?: BufferEncoding): this;
  copy(target: Uint8Array, targetStart?: number, sourceStart?: number, sourceEnd?: number): number;
  equals(other: Uint8Array): boolean;
  compare(target: Uint8Array, targetStart?: number, targetEnd?: number, sourceStart?: number, sourceEnd?: number): -1 | 0 | 1;
  indexOf(value: Buffer.Content, offset?: number, encoding?: BufferEncoding): number;
  lastIndexOf(value: Buffer.Content, offset?: number, encoding?: BufferEncoding): number;
  includes(value: Buffer.Content, offset?: number, encoding?: BufferEncoding): boolean;
  /** Shares its memory with this buffer, as `subarray` does. */
  slice(start?: number, end?: number): Buffer;
  subarray(start?: number, end?: number): Buffer;
  swap16(): this;
  swap32(): this;
  swap64(): this;
}

declare var Buffer: {
  readonly prototype: Buffer;
  from(text: string, encoding?: BufferEncoding): Buffer;
  from(bytes: ArrayLike<number> | { type: "Buffer"; data: number[] }): Buffer;
  from(memory: ArrayBuffer, offset?: number, length?: number): Buffer;
  alloc(size: number, fill?: Buffer.Content, encoding?: BufferEncoding): Buffer;
  allocUnsafe(size: number): Buffer;
  concat(list: readonly Uint8Array[], length?: number): Buffer;
  byteLength(value: string | ArrayBuffer | ArrayBufferView, encoding?: BufferEncoding): number;
  compare(a: Uint8Array, b: Uint8Array): -1 | 0 | 1;
  isBuffer(value: unknown): value is Buffer;
  isEncoding(name: string): name is BufferEncoding;
};

/** Converts between text and UTF-8, as on LOC. */
declare var Deno: { core: { encode(text: string): Uint8Array; decode(bytes: ArrayBuffer | ArrayBufferView): string } };

declare function setImmediate<Args extends unknown[]>(callback: (...args: Args) => void, ...args: Args): unknown;
declare function clearImmediate(handle: unknown): void;

interface ErrorConstructor {
  captureStackTrace(target: object, above?: Function): void;
}
