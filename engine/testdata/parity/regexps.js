import { cases } from "./_cases.js";

const text = "a😀-😁b🇩🇪é\\ud83d";
const matches = (flags, ...patterns) => () => patterns.map((pattern) => text.match(new RegExp(pattern, flags)));

export const run = cases({
  "pairs, in a literal": () => [text.match(/[\uD800-\uDBFF][\uDC00-\uDFFF]/g), text.replace(/😀|😁x|🇩🇪/g, "_")],
  pairs: matches("g", "[\\ud800-\\udbff][\\udc00-\\udfff]", "\\ud83d\\ude00x|\\ud83d\\ude01", "(?:\\ud83c[\\udde6-\\uddff]){2}", "😁+", "\\😀"),
  halves: matches("g", "[😀]", "[^\\ud800-\\udfff]", "[-\\ude00]", "[\\ud83d-\\ud83d-]", "[\\]\\ude01]", "\\\\ud83d", "[\\\\ud83d]"),
  "halves as themselves": matches("g", "[\ud800-\udbff][\udc00-\udfff]", "\ud83d\ude00x|\ud83d\ude01", "\ud83c.\ud83c[\uddea]|\ud83d[\ude01]"),
  "lone halves": () => ["a😀", "a\ud83d", "\ude00"].map((one) => /[\uD800-\uDBFF](?![\uDC00-\uDFFF])|(?:[^\uD800-\uDBFF]|^)[\uDC00-\uDFFF]/.test(one)),
  unicode: matches("gu", "\\ud83d\\ude00", "[😀-😁]", "\\p{Script=Latin}", "\\p{Emoji_Presentation}", "\\P{L}", "(?<=😁)."),
  "what is left as it is": () => [new RegExp("a+", "i").source, RegExp(/a/g).flags, new RegExp(/a/g, "y").flags, RegExp().source],
  "line ends": () => [/a+$/.test("a\n"), /^b/m.test("a\rb"), /a.b/.test("a\u2028b"), /\s/.test("\ufeff"), /\w/.test("é")],
  // oxlint-disable-next-line no-misleading-character-class -- the halves of a pair in a set are what is tested
  "built from another": () => [new RegExp(/😀|😁/.source, "gu"), new RegExp(/😀/, "gu"), new RegExp(/😀|[🇩]/.source, "g")].map((pattern) => text.match(pattern)),
  groups: () => "2027-03".replace(/(?<year>\d+)-(?<month>\d+)/, "$<month>/$<year>"),
});
