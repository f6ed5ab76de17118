// Node.js 22 has deprecated these, but many packages still call them.

import { isNativeError } from "./types";

export { isDate, isRegExp } from "./types";

export const isArray = Array.isArray;
export const isBoolean = (value: unknown): boolean => typeof value === "boolean";
export const isBuffer = (value: unknown): boolean => Buffer.isBuffer(value);
export const isError = (value: unknown): boolean => isNativeError(value) || value instanceof Error;
export const isFunction = (value: unknown): boolean => typeof value === "function";
export const isNull = (value: unknown): boolean => value === null;
export const isNullOrUndefined = (value: unknown): boolean => value === null || value === undefined;
export const isNumber = (value: unknown): boolean => typeof value === "number";
export const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;
export const isPrimitive = (value: unknown): boolean => !isObject(value) && !isFunction(value);
export const isString = (value: unknown): boolean => typeof value === "string";
export const isSymbol = (value: unknown): boolean => typeof value === "symbol";
export const isUndefined = (value: unknown): boolean => value === undefined;

export function _extend(target: object, source: unknown): object {
  return isObject(source) ? Object.assign(target, source) : target;
}
