import { parseString, writeToBuffer, writeToString } from "fast-csv";
import { cases } from "../parity/_cases.js";

function rowsOf(parser) {
  const rows = [];
  return new Promise((resolve) => parser.on("data", (row) => rows.push(row)).on("error", (error) => resolve(error.message)).on("end", (count) => resolve([count, rows])));
}

export const run = cases({
  parse: () => rowsOf(parseString('name,price\n"Café, large",3.5\ntea,4\n', { headers: true })),
  validate: () => rowsOf(parseString("1\n2\n3").transform(([n]) => ({ n: n * 2 })).validate(({ n }) => n !== 4)),
  many: async () => (await rowsOf(parseString("a,b\n".repeat(300))))[0],
  malformed: () => rowsOf(parseString('"a')),
  write: async () => [await writeToString([{ a: 'x "y"', b: null }, { a: "é,", b: 2 }], { headers: true }), await writeToBuffer([[1]])],
});
