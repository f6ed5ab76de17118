import { checkFunction, fail, nativeCrypto, wrongType } from "../host";
import { deliver, view, type Bytes, type Callback } from "./bytes";

export function randomBytes(size: number, callback?: Callback): Buffer | undefined {
  return deliver(randomFillSync(Buffer.alloc(size)), callback);
}

/** The offset and the size count the array's elements, not bytes. */
export function randomFillSync<T extends Bytes>(array: T, offset = 0, size?: number): T {
  const bytes = view("buf", array);
  if (typeof offset !== "number") wrongType("offset", "of type number", offset);
  if (typeof size !== "number" && size !== undefined) wrongType("size", "of type number", size);
  const width = (array as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const start = offset * width;
  const end = size === undefined ? bytes.length : start + size * width;
  if (!(start >= 0 && start <= end && end <= bytes.length)) fail("RangeError", "ERR_OUT_OF_RANGE", "The offset or the size is out of range");
  nativeCrypto().fillRandom(bytes.subarray(start, end));
  return array;
}

export function randomFill(array: Bytes, ...rest: any[]): void {
  const callback = rest.pop();
  checkFunction("callback", callback);
  deliver(randomFillSync(array, ...rest), callback);
}

export function randomInt(min: number, max?: number | Callback, callback?: Callback): number | undefined {
  if (max === undefined || typeof max === "function") return randomInt(0, typeof min === "number" ? min : NaN, max);
  if (!Number.isSafeInteger(min)) wrongType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) wrongType("max", "a safe integer", max);
  if (max <= min || max - min >= 2 ** 48) fail("RangeError", "ERR_OUT_OF_RANGE", '"max" must be greater than "min", by less than 2 ** 48');
  return deliver(min + nativeCrypto().randomBelow(max - min), callback);
}

export function randomUUID(): string {
  return globalThis.crypto.randomUUID();
}

export function getRandomValues<T extends ArrayBufferView>(array: T): T {
  return globalThis.crypto.getRandomValues(array);
}
