import { cases } from "./_cases.js";

export const run = cases({
  "the last match": () => [
    "a1b22".replace(/(\d+)/g, () => `<${RegExp.$1}>`),
    /(y+)(z)?/.test("xyy-") && [RegExp.$1, RegExp.$2, RegExp.lastMatch, RegExp.leftContext, RegExp.rightContext],
  ],
});
