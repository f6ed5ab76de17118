import xml2js from "xml2js";
import { cases } from "../parity/_cases.js";

const order = `<?xml version="1.0"?><o:order xmlns:o="urn:shop" id="7"><line n="1">Café &amp; tea</line><line><![CDATA[<b>]]></line><note/></o:order>`;

export const run = cases({
  parse: () => xml2js.parseStringPromise(order),
  options: () => xml2js.parseStringPromise(Buffer.from(order), { explicitArray: false, mergeAttrs: true, tagNameProcessors: [xml2js.processors.stripPrefix] }),
  async: () => new xml2js.Parser({ async: true, chunkSize: 20 }).parseStringPromise(order),
  malformed: () => xml2js.parseStringPromise("<a><b></a>").catch((error) => error.message),
  build: () => new xml2js.Builder().buildObject({ order: { $: { id: 7 }, line: ["a < b", "c"] } }),
});
