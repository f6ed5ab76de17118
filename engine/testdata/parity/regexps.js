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
  "built twice": () => {
    const [first, second] = [new RegExp("a\n?", "g"), RegExp("a\n?", "g")];
    first.test("aa");
    return [first === second, first.lastIndex, second.lastIndex, second.source, second.flags, new RegExp("a\n?").global, new RegExp("").source];
  },
  "a wrong pattern": matches("g", "("),
  "wrong flags": matches("gg", "a"),
  "another RegExp": () => ((RegExp) => RegExp("a", "g"))((...all) => all),
  "a replaced RegExp": () => {
    const original = RegExp;
    globalThis.RegExp = (...all) => all;
    try {
      return RegExp("a", "g");
    } finally {
      globalThis.RegExp = original;
    }
  },
  "loops in long strings": () => {
    const [one, other, halves] = ["é1", "ü22", "\ud83d333"].map((part) => part.repeat(300));
    const patterns = [/\d+/g, /\d+/g, /.\d+/g];
    const found = [];
    for (let turn = 0; turn < 12; turn++) {
      const which = (turn >> 2) % 3;
      const subject = [one, other, halves][which];
      const match = patterns[which].exec(subject);
      found.push(match[0], match.index, match.input === subject);
    }
    return [found, [...halves.matchAll(/\ud83d/g)].length, [...(one + other).matchAll(/\d+/g)].length];
  },
  groups: () => "2027-03".replace(/(?<year>\d+)-(?<month>\d+)/, "$<month>/$<year>"),
});
