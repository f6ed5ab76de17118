import Papa from "papaparse";
import { cases } from "../parity/_cases.js";

export const run = cases({
  parse: () => Papa.parse('\ufeffid;name;total\r\n007;"Zoë ""Z""\nAda";1.5\r\n8;Bob\r\n', { header: true, skipEmptyLines: true }),
  typed: () => Papa.parse("1,true,2027-03-28T02:30:00Z,", { dynamicTyping: true }).data,
  step: () => { const rows = []; Papa.parse("a\tb\nc\td", { step: ({ data }) => rows.push(data) }); return rows; },
  unparse: () => Papa.unparse([{ a: "=1", b: 'x,"y"', c: new Date(0) }], { escapeFormulae: true }),
});
