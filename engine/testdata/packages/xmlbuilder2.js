import { convert, create } from "xmlbuilder2";
import { cases } from "../parity/_cases.js";

export const run = cases({
  build: () => create({ version: "1.0" }).ele("urn:shop", "order", { id: 7 }).ele("line").txt("a < é").end({ prettyPrint: true }),
  parse: () => convert('<a b="1"><c>x</c><c>y</c></a>', { format: "object" }),
});
