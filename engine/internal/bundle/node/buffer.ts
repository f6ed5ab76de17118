import { globalNamed, wrongType } from "./host";

export const Buffer = /* @__PURE__ */ globalNamed("Buffer");
export const Blob = /* @__PURE__ */ globalNamed("Blob");
export const File = /* @__PURE__ */ globalNamed("File");
export const atob = /* @__PURE__ */ globalNamed("atob");
export const btoa = /* @__PURE__ */ globalNamed("btoa");

/** The most that one call may allocate, which is less than in Node.js. */
export const kMaxLength = 268_435_456;
export const kStringMaxLength = kMaxLength;
export const constants = { MAX_LENGTH: kMaxLength, MAX_STRING_LENGTH: kStringMaxLength };
export const INSPECT_MAX_BYTES = 50;

export function SlowBuffer(size: number): Uint8Array {
  return Buffer.alloc(size);
}

function bytesOf(input: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (input instanceof ArrayBuffer) return Buffer.from(input);
  if (!ArrayBuffer.isView(input)) wrongType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
  return Buffer.from(input.buffer, input.byteOffset, input.byteLength);
}

export function isUtf8(input: ArrayBuffer | ArrayBufferView): boolean {
  const bytes = bytesOf(input);
  // Decoding replaces whatever is not valid.
  return Buffer.from(bytes.toString()).equals(bytes);
}

export function isAscii(input: ArrayBuffer | ArrayBufferView): boolean {
  return bytesOf(input).every((byte) => byte < 0x80);
}
