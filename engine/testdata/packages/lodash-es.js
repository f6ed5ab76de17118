import { camelCase, cloneDeep, debounce, deburr, get, groupBy, isEqual, kebabCase, merge, orderBy, sumBy, template, truncate, uniqBy } from "lodash-es";
import { cases } from "../parity/_cases.js";

const rows = [{ city: "Zürich", total: 2.5 }, { city: "Graz", total: 1 }, { city: "Zürich", total: 4 }];

export const run = cases({
  collections: () => [groupBy(rows, "city"), orderBy(rows, ["city", "total"], ["asc", "desc"]), sumBy(rows, "total"), uniqBy(rows, "city")],
  objects: () => [merge({ a: [{ b: 1 }] }, { a: [{ c: 2 }] }), get({ a: [{ b: 1 }] }, "a[0].b")],
  cloneDeep: () => {
    const value = { at: new Date(0), map: new Map([[1, new Set([2])]]), bytes: new Uint8Array([1]), pattern: /a/g };
    const copy = cloneDeep(value);
    return [isEqual(copy, value), copy.map === value.map, copy.bytes === value.bytes];
  },
  strings: () => [camelCase("Größe der XMLDatei"), kebabCase("fooBar 😀 2nd"), deburr("déjà"), truncate("😀😀😀😀😀😀", { length: 5 })],
  template: () => template("<% for (const row of rows) { %><%- row.city %>&<% } %>")({ rows }),
  debounce: () => new Promise((resolve) => { const later = debounce(resolve, 2); later(1); later(2); }),
});
