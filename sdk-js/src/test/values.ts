// What comparing and printing values both need to know of them.

/** Stands in an expected value for all the values that pass a test. */
export class Asymmetric {
  constructor(
    readonly description: string,
    readonly matches: (received: any) => boolean,
  ) {}
}

/** How an object holds its contents. A Buffer is an ArrayBuffer or a DataView. What is Opaque, such as an iterator, does not show them. */
export type Kind = "Array" | "Iterable" | "Map" | "Set" | "Buffer" | "Date" | "RegExp" | "Error" | "Boxed" | "URL" | "Promise" | "Opaque" | "Object";

export function kindOf(value: object): Kind {
  if (Array.isArray(value)) return "Array";
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return "Object";
  if (value instanceof Error) return "Error";
  if (value instanceof Date) return "Date";
  if (value instanceof RegExp) return "RegExp";
  if (value instanceof Map) return "Map";
  if (value instanceof Set) return "Set";
  if (value instanceof Promise) return "Promise";
  if (value instanceof ArrayBuffer || value instanceof DataView) return "Buffer";
  if (value instanceof Number || value instanceof String || value instanceof Boolean) return "Boxed";
  if (Symbol.iterator in value) return "next" in value ? "Opaque" : "Iterable"; // reading an iterator would use it up
  if (opaqueTags.includes(tagOf(value))) return "Opaque";
  return tagOf(value) === "URL" ? "URL" : "Object";
}

const opaqueTags = ["AsyncGenerator", "Blob", "CryptoKey", "File", "Request", "Response", "WeakMap", "WeakRef", "WeakSet"];

/** Gives the name of a built-in's class, such as Blob. For a class of the user's it is that of its base. */
export function tagOf(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function isObject(value: unknown): value is Record<PropertyKey, any> {
  return typeof value === "object" && value !== null;
}

/** Gives an object's own enumerable keys, with its symbols. */
export function keysOf(value: object): (string | symbol)[] {
  return [...Object.keys(value), ...Object.getOwnPropertySymbols(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key))];
}

export function bytesOf(value: ArrayBuffer | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : new Uint8Array(value);
}
