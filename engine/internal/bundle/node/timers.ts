import { globalNamed } from "./host";

export * as promises from "./timers/promises";

export const setTimeout = /* @__PURE__ */ globalNamed("setTimeout");
export const setInterval = /* @__PURE__ */ globalNamed("setInterval");
export const setImmediate = /* @__PURE__ */ globalNamed("setImmediate");
export const clearTimeout = /* @__PURE__ */ globalNamed("clearTimeout");
export const clearInterval = /* @__PURE__ */ globalNamed("clearInterval");
export const clearImmediate = /* @__PURE__ */ globalNamed("clearImmediate");
