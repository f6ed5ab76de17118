import { XMLBuilder, XMLParser, XMLValidator } from "fast-xml-parser";
import { cases } from "../parity/_cases.js";

const options = { ignoreAttributes: false };

export const run = cases({
  parse: () => new XMLParser(options).parse('<?xml version="1.0"?><s:order id="7"><line>Zoë &amp; co</line><line><![CDATA[<b>]]></line><né>1.5</né></s:order>'),
  build: () => new XMLBuilder({ ...options, format: true }).build({ order: { "@_id": 7, line: ["a<b", 2] } }),
  validate: () => XMLValidator.validate("<a><b></a>"),
});
