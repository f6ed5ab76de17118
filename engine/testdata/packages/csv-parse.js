import { Readable } from "node:stream";
import { parse } from "csv-parse";
import { parse as parseSync } from "csv-parse/sync";
import { cases } from "../parity/_cases.js";

const text = '\ufeffname,price\r\n"Café, large",3.5\r\n"a ""b""\nc",4\r\n';

export const run = cases({
  sync: () => parseSync(text, { bom: true, columns: true, cast: true }),
  callback: () => new Promise((resolve) => parse(text, { bom: true }, (error, rows) => resolve([error, rows]))),
  "byte by byte": async () => {
    const rows = [];
    const bytes = [...Buffer.from(text)].map((byte) => Buffer.from([byte]));
    for await (const row of Readable.from(bytes).pipe(parse({ bom: true, columns: true }))) rows.push(row);
    return rows;
  },
  malformed: () => new Promise((resolve) => parse("a,b\n1", (error) => resolve([error.code, error.message]))),
});
