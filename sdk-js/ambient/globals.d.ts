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

declare var global: typeof globalThis;

// The modules of Node.js that the host supplies. Those that come from npm, such as node:events, have no types here.

declare module "node:buffer" {
  export const Buffer: typeof globalThis.Buffer;
  export type Buffer = globalThis.Buffer;
  export const Blob: typeof globalThis.Blob;
  export type Blob = globalThis.Blob;
  export const File: typeof globalThis.File;
  export type File = globalThis.File;
  export const atob: typeof globalThis.atob;
  export const btoa: typeof globalThis.btoa;
  export const constants: { MAX_LENGTH: number; MAX_STRING_LENGTH: number };
  export function isAscii(bytes: ArrayBuffer | ArrayBufferView): boolean;
  export function isUtf8(bytes: ArrayBuffer | ArrayBufferView): boolean;
}

declare module "node:crypto" {
  type Bytes = ArrayBuffer | ArrayBufferView;
  export type BinaryLike = string | Bytes;
  export type KeyLike = BinaryLike | KeyObject;
  type Container = "pkcs1" | "pkcs8" | "sec1" | "spki";
  type KeyInput = KeyLike | { key: KeyLike | JsonWebKey; format?: "pem" | "der" | "jwk"; type?: Container; encoding?: BufferEncoding };
  type SigningKey = KeyInput & { padding?: number; saltLength?: number; dsaEncoding?: "der" | "ieee-p1363" };
  type KeyAlgorithm = "rsa" | "ec" | "ed25519";
  type PairOptions = { modulusLength?: number; namedCurve?: string };
  type PemOptions = PairOptions & Record<"publicKeyEncoding" | "privateKeyEncoding", { format: "pem"; type: Container }>;

  export interface Hmac {
    update(data: BinaryLike, encoding?: BufferEncoding): this;
    digest(): Buffer;
    digest(encoding: BufferEncoding): string;
  }
  export interface Hash extends Hmac {
    copy(): Hash;
  }
  export function createHash(algorithm: string): Hash;
  export function createHmac(algorithm: string, key: KeyLike): Hmac;
  export function hash(algorithm: string, data: BinaryLike, encoding?: BufferEncoding): string;
  export function hash(algorithm: string, data: BinaryLike, encoding: "buffer"): Buffer;
  export function getHashes(): string[];
  /** Throws if the lengths differ. */
  export function timingSafeEqual(a: Bytes, b: Bytes): boolean;

  export function randomBytes(size: number): Buffer;
  export function randomBytes(size: number, callback: (error: Error | null, bytes: Buffer) => void): void;
  export function randomFillSync<T extends Bytes>(array: T, offset?: number, size?: number): T;
  export function randomFill<T extends Bytes>(array: T, callback: (error: Error | null, array: T) => void): void;
  export function randomInt(max: number): number;
  export function randomInt(min: number, max: number): number;
  export function randomUUID(): string;
  export const getRandomValues: Crypto["getRandomValues"];
  export const subtle: SubtleCrypto;
  export const webcrypto: Crypto;

  export class KeyObject {
    private constructor();
    readonly type: "secret" | "public" | "private";
    readonly symmetricKeySize?: number;
    readonly asymmetricKeyType?: KeyAlgorithm;
    readonly asymmetricKeyDetails?: PairOptions & { publicExponent?: bigint };
    export(options: { format: "pem"; type: Container }): string;
    export(options: { format: "jwk" }): JsonWebKey;
    export(options?: { format: "der"; type: Container }): Buffer;
    equals(other: KeyObject): boolean;
  }
  export function createSecretKey(key: BinaryLike, encoding?: BufferEncoding): KeyObject;
  export function createPublicKey(key: KeyInput): KeyObject;
  export function createPrivateKey(key: KeyInput): KeyObject;
  export function generateKeyPairSync(algorithm: KeyAlgorithm, options: PemOptions): { publicKey: string; privateKey: string };
  export function generateKeyPairSync(algorithm: KeyAlgorithm, options?: PairOptions): { publicKey: KeyObject; privateKey: KeyObject };
  export function generateKeyPair(
    algorithm: KeyAlgorithm, options: PairOptions, callback: (error: Error | null, publicKey: KeyObject, privateKey: KeyObject) => void,
  ): void;

  interface Message {
    update(data: BinaryLike, encoding?: BufferEncoding): this;
    write(data: BinaryLike, encoding?: BufferEncoding): boolean;
    end(data?: BinaryLike, encoding?: BufferEncoding): this;
  }
  export interface Sign extends Message {
    sign(key: SigningKey): Buffer;
    sign(key: SigningKey, encoding: BufferEncoding): string;
  }
  export interface Verify extends Message {
    verify(key: SigningKey, signature: BinaryLike, encoding?: BufferEncoding): boolean;
  }
  export function createSign(algorithm: string): Sign;
  export function createVerify(algorithm: string): Verify;
  export function sign(algorithm: string | null, data: BinaryLike, key: SigningKey): Buffer;
  export function verify(algorithm: string | null, data: BinaryLike, key: SigningKey, signature: Bytes): boolean;
  export const constants: Record<`RSA_PKCS1_${"" | "PSS_"}PADDING` | `RSA_PSS_SALTLEN_${"DIGEST" | "MAX_SIGN" | "AUTO"}`, number>;
}

declare module "node:timers" {
  export * as promises from "node:timers/promises";
  export const setTimeout: typeof globalThis.setTimeout;
  export const setInterval: typeof globalThis.setInterval;
  export const setImmediate: typeof globalThis.setImmediate;
  export const clearTimeout: typeof globalThis.clearTimeout;
  export const clearInterval: typeof globalThis.clearInterval;
  export const clearImmediate: typeof globalThis.clearImmediate;
}

declare module "node:timers/promises" {
  type Options = { signal?: AbortSignal; ref?: boolean };
  export function setTimeout<T = void>(delay?: number, value?: T, options?: Options): Promise<T>;
  export function setImmediate<T = void>(value?: T, options?: Options): Promise<T>;
  export function setInterval<T = void>(delay?: number, value?: T, options?: Options): AsyncIterable<T>;
  export const scheduler: { wait(delay: number, options?: Options): Promise<void>; yield(): Promise<void> };
}

declare module "node:url" {
  export const URL: typeof globalThis.URL;
  export type URL = globalThis.URL;
  export const URLSearchParams: typeof globalThis.URLSearchParams;
  export type URLSearchParams = globalThis.URLSearchParams;
  export function domainToASCII(domain: string): string;
  /** Needs `npm install url`, unless it is given a URL. */
  export function format(url: object, options?: { auth?: boolean; fragment?: boolean; search?: boolean }): string;
  /** Needs `npm install url`. */
  export function parse(url: string, parseQuery?: boolean): Record<string, any>;
  /** Needs `npm install url`. */
  export function resolve(from: string, to: string): string;
}

declare module "node:util" {
  export interface InspectOptions {
    breakLength?: number;
    compact?: number | false;
    depth?: number | null;
    maxArrayLength?: number | null;
    maxStringLength?: number | null;
    showHidden?: boolean;
    sorted?: boolean;
  }
  export const inspect: ((value: unknown, options?: InspectOptions) => string) & { readonly custom: symbol };
  export function format(...values: unknown[]): string;
  export function formatWithOptions(options: InspectOptions, ...values: unknown[]): string;
  export function isDeepStrictEqual(a: unknown, b: unknown): boolean;
  export function promisify<Args extends unknown[], T>(
    original: (...args: [...Args, (error: any, value: T) => void]) => unknown,
  ): (...args: Args) => Promise<T>;
  export function promisify(original: Function): (...args: any[]) => Promise<any>;
  export function callbackify<Args extends unknown[], T>(
    original: (...args: Args) => Promise<T>,
  ): (...args: [...Args, (error: unknown, value: T) => void]) => void;
  export function deprecate<T extends Function>(original: T, message: string): T;
  export function inherits(constructor: Function, parent: Function): void;
  export const types: Record<`is${string}`, (value: unknown) => boolean>;
  export const TextEncoder: typeof globalThis.TextEncoder;
  export const TextDecoder: typeof globalThis.TextDecoder;
}

declare module "buffer" { export * from "node:buffer"; }
declare module "crypto" { export * from "node:crypto"; }
declare module "timers" { export * from "node:timers"; }
declare module "timers/promises" { export * from "node:timers/promises"; }
declare module "url" { export * from "node:url"; }
declare module "util" { export * from "node:util"; }

declare module "node:assert";
declare module "node:events";
declare module "node:path";
declare module "node:punycode";
declare module "node:querystring";
declare module "node:stream";
declare module "node:stream/promises";
declare module "node:string_decoder";
declare module "node:zlib";
