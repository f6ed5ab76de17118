import { load } from "cheerio";
import { cases } from "../parity/_cases.js";

export const run = cases({
  select: () => {
    const $ = load('<ul><li class="a">Caf&eacute;<li><a href="/x">tea</a></ul>');
    $("li:last-child").addClass("b");
    return [$("li.a").text(), $("a[href^='/']").attr("href"), $.html()];
  },
});
