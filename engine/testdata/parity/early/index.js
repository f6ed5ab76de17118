export * from "./first.js";
export * from "./second.js";
export { default as fallback } from "./second.js";
