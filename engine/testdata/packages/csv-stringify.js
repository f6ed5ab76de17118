import { stringify } from "csv-stringify";
import { stringify as stringifySync } from "csv-stringify/sync";
import { cases } from "../parity/_cases.js";

const rows = [{ name: 'a "b"', due: new Date(0) }, { name: "é,", due: null }];

export const run = cases({
  sync: () => stringifySync(rows, { header: true }),
  callback: () => new Promise((resolve) => stringify(rows, { delimiter: ";" }, (error, text) => resolve([error, text]))),
});
