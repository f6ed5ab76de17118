import { Liquid } from "liquidjs";
import { cases } from "../parity/_cases.js";

const liquid = new Liquid({ timezoneOffset: 0 });

export const run = cases({
  render: () => liquid.parseAndRender('{% for n in names %}{{ n | capitalize | escape }},{% endfor %} {{ due | date: "%d %b %Y" }} {{ 7 | divided_by: 2.0 }}',
    { names: ["zoë", "<b>"], due: "2024-02-29T10:00:00Z" }),
  malformed: () => liquid.parseAndRender("{% if %}").catch((error) => error.message),
});
