import Mustache from "mustache";
import { cases } from "../parity/_cases.js";

export const run = cases({
  render: () => Mustache.render("{{#lines}}{{> line}}{{/lines}}{{^notes}}none{{/notes}}", { lines: [{ name: "<é>" }] }, { line: "{{name}} {{{name}}}\n" }),
});
