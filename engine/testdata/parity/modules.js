import { cases } from "./_cases.js";
import * as exported from "./_exports.js";

// Passing it on keeps the bundler from resolving its properties.
const namespace = Object(exported);

export const run = cases({
  keys: () => [Object.keys(namespace).sort(), Object.keys({ ...namespace }).sort(), "count" in namespace, "other" in namespace],
  live: () => [namespace.count, namespace["café, please"](), namespace.count, namespace.other === undefined],
  imported: async () => (await import("./_exports.js")) === namespace,
  "nothing inherited": () => ["constructor" in namespace, typeof namespace.toString, Object.getPrototypeOf(namespace)],
  assigning: () => (namespace.count = 5),
  adding: () => (namespace.other = 5),
  deleting: () => delete namespace.count,
  "names of classes": () => [namespace.default.name, new namespace.default().again().name, namespace.Static.known, class Inner {}.name],
});
