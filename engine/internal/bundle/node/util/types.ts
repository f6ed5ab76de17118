type Test = (value: unknown) => boolean;

function tagOf(value: unknown): string {
  const isObject = (typeof value === "object" && value !== null) || typeof value === "function";
  return isObject ? Object.prototype.toString.call(value).slice("[object ".length, -1) : "";
}

function tagged(...tags: string[]): Test {
  return (value) => tags.includes(tagOf(value));
}

export const isAnyArrayBuffer = /* @__PURE__ */ tagged("ArrayBuffer");
export const isArgumentsObject = /* @__PURE__ */ tagged("Arguments");
export const isArrayBuffer = /* @__PURE__ */ tagged("ArrayBuffer");
export const isAsyncFunction = /* @__PURE__ */ tagged("AsyncFunction");
export const isBigInt64Array = /* @__PURE__ */ tagged("BigInt64Array");
export const isBigIntObject = /* @__PURE__ */ tagged("BigInt");
export const isBigUint64Array = /* @__PURE__ */ tagged("BigUint64Array");
export const isBooleanObject = /* @__PURE__ */ tagged("Boolean");
export const isBoxedPrimitive = /* @__PURE__ */ tagged("BigInt", "Boolean", "Number", "String", "Symbol");
export const isCryptoKey = /* @__PURE__ */ tagged("CryptoKey");
export const isDataView = /* @__PURE__ */ tagged("DataView");
export const isDate = /* @__PURE__ */ tagged("Date");
export const isFloat32Array = /* @__PURE__ */ tagged("Float32Array");
export const isFloat64Array = /* @__PURE__ */ tagged("Float64Array");
export const isGeneratorFunction = /* @__PURE__ */ tagged("GeneratorFunction");
export const isGeneratorObject = /* @__PURE__ */ tagged("Generator");
export const isInt8Array = /* @__PURE__ */ tagged("Int8Array");
export const isInt16Array = /* @__PURE__ */ tagged("Int16Array");
export const isInt32Array = /* @__PURE__ */ tagged("Int32Array");
export const isKeyObject = /* @__PURE__ */ tagged("KeyObject");
export const isMap = /* @__PURE__ */ tagged("Map");
export const isMapIterator = /* @__PURE__ */ tagged("Map Iterator");
export const isNativeError = /* @__PURE__ */ tagged("Error");
export const isNumberObject = /* @__PURE__ */ tagged("Number");
export const isPromise = /* @__PURE__ */ tagged("Promise");
export const isRegExp = /* @__PURE__ */ tagged("RegExp");
export const isSet = /* @__PURE__ */ tagged("Set");
export const isSetIterator = /* @__PURE__ */ tagged("Set Iterator");
export const isSharedArrayBuffer = /* @__PURE__ */ tagged("SharedArrayBuffer");
export const isStringObject = /* @__PURE__ */ tagged("String");
export const isSymbolObject = /* @__PURE__ */ tagged("Symbol");
export const isUint8Array = /* @__PURE__ */ tagged("Uint8Array");
export const isUint8ClampedArray = /* @__PURE__ */ tagged("Uint8ClampedArray");
export const isUint16Array = /* @__PURE__ */ tagged("Uint16Array");
export const isUint32Array = /* @__PURE__ */ tagged("Uint32Array");
export const isWeakMap = /* @__PURE__ */ tagged("WeakMap");
export const isWeakSet = /* @__PURE__ */ tagged("WeakSet");

export function isArrayBufferView(value: unknown): boolean {
  return ArrayBuffer.isView(value);
}

export function isTypedArray(value: unknown): boolean {
  return ArrayBuffer.isView(value) && !isDataView(value);
}
