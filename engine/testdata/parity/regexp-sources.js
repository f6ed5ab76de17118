/* oxlint-disable no-misleading-character-class */
import { cases } from "./_cases.js";

const Alias = RegExp;

export const run = cases({
  slashes: () => [/[^/]+\/a/, new RegExp("a/b[/]"), new RegExp("\\\\/[\\]/]", "gi")].map((pattern) => [pattern.source, String(pattern)]),
  surrogates: () => [/a😀+/g, /[\ud800-\udbff][^\udc00]/, /[\ud83d]\ude00/, /[😀]/, new RegExp("😀|😎")].map(String),
  "a copy matches": () => {
    const pair = /[\ud800-\udbff][\udc00-\udfff]/;
    return [new RegExp(pair.source), new pair.constructor(pair.source, "g"), new Alias(pair.source), new globalThis.RegExp(pair.source)]
      .map((copy) => "a😀".replace(copy, "x"));
  },
  "a function that only has the name": () => ((RegExp) => RegExp("😀", "g"))((...given) => given),
  "the prototype": () => [RegExp.prototype.source, String(RegExp.prototype), RegExp.prototype.toString.name],
});
