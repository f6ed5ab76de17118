import Handlebars from "handlebars";
import { cases } from "../parity/_cases.js";

Handlebars.registerHelper("upper", (text) => text.toUpperCase());
const render = (template, data) => Handlebars.compile(template)(data);

export const run = cases({
  render: () => render("{{#each lines}}{{@index}}: {{upper name}} {{#if note}}{{note}}{{else}}-{{/if}}\n{{/each}}", { lines: [{ name: "zoë", note: "<b>" }, { name: "ß" }] }),
  wrong: () => render("{{#if}}", {}),
});
