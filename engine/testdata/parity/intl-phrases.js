import { cases } from "./_cases.js";
import { chooser, locales, sampled } from "./_intl.js";

const { below, pick, options } = chooser(7);
const count = 400;
const widths = ["long", "short", "narrow"];
const units = ["year", "month", "week", "day", "hour", "minute", "second"];
const edges = [0, -0, NaN, Infinity, -Infinity, 0.004, 0.005, 0.995, 1.004, -1.005, 0.9995, 2.0005, 2.0015, 80, 800, 1e6, -2e6, 1000000.5, 1e18, 1e21, 2 ** 53 + 2, 2 ** 62, "1", null];
const number = () => pick([below(5) - 2, below(25), -below(125), below(300) / 100, below(1e7) / 10 ** below(5), pick(edges)]);
const digits = () => options({
  minimumIntegerDigits: [1, 3],
  minimumFractionDigits: [0, 1, 2],
  maximumFractionDigits: [0, 1, 5],
  minimumSignificantDigits: [1, 3],
  maximumSignificantDigits: [1, 2, 21],
}, 12);
const words = ["a", "Bo", "", " ", "Iris", "hijo", "Hi", "hielo", "HIATO", "h", "oso", "Hora", "8", "h8", "11", "11 mil", "110", "11.000", "índice", "水", "שלום", "{0}", "\ud83d"];

const everyWay = (format, ...args) => [format.format(...args), format.formatToParts(...args), format.resolvedOptions()];
const classes = ["ListFormat", "PluralRules", "RelativeTimeFormat"];

export const run = cases({
  ...sampled(
    count,
    () => ["relative", pick(locales), options({ style: widths, numeric: ["always", "auto"] }, 80), number(), pick([...units, "quarter"]) + pick(["", "s"])],
    (_, locale, settings, value, unit) => everyWay(new Intl.RelativeTimeFormat(locale, settings), value, unit),
  ),
  ...sampled(
    count,
    () => ["list", pick([pick(locales), pick(locales), "es", "es-MX", "he"]), options({ style: widths, type: ["conjunction", "disjunction", "unit"] }, 80), Array.from({ length: below(6) }, () => pick(words))],
    (_, locale, settings, list) => everyWay(new Intl.ListFormat(locale, settings), list),
  ),
  ...sampled(
    count,
    () => ["plural", pick(locales), { type: pick(["cardinal", "ordinal"]), ...digits() }, Array.from({ length: 10 }, number)],
    (_, locale, settings, values) => {
      const rules = new Intl.PluralRules(locale, settings);
      return [values.map((value) => rules.select(value)), rules.resolvedOptions()];
    },
  ),
  ...sampled(
    count,
    () => ["unit", pick(locales), {
      style: "unit",
      unit: pick([...Intl.supportedValuesOf("unit"), "kilometer-per-hour"]),
      unitDisplay: pick([...widths, undefined]),
      ...digits(),
      ...options({ useGrouping: [true, false], signDisplay: ["never", "always", "exceptZero"], roundingMode: ["floor", "ceil"], trailingZeroDisplay: ["stripIfInteger"] }, 20),
    }, number()],
    (_, locale, settings, value) => everyWay(new Intl.NumberFormat(locale, settings), value),
  ),

  "classes": () => classes.map((name) => [Intl[name].name, String(new Intl[name]()), Intl[name].supportedLocalesOf(["de", "EN-gb"]), new Intl[name]("de-u-nu-latn").resolvedOptions()]),
  ...Object.fromEntries(classes.flatMap((name) => [
    [`${name} without new`, () => Intl[name]()],
    [`${name} with null`, () => new Intl[name]("en", null)],
    [`${name} with a string`, () => new Intl[name]("en", "long").resolvedOptions()],
    [`${name} with bad options`, () => new Intl[name]("en", { type: "x", style: "x" })],
  ])),
  "replaced by a polyfill": () => {
    const { PluralRules } = Intl;
    Intl.PluralRules = "polyfill";
    const seen = Intl.PluralRules;
    Intl.PluralRules = PluralRules;
    return [seen, Intl.NumberFormat === Intl.NumberFormat, Object.keys(Intl)];
  },
  "without new, in a constructor": () => new (class {
    constructor() {
      this.answers = [Intl.DateTimeFormat("de", { timeZone: "UTC" }).format(0), Intl.NumberFormat("de").format(1.5), Intl.Collator().compare("a", "B")];
    }
  })(),
  "subclasses": () => [new (class extends Intl.NumberFormat {})("de").format(1.5), new (class extends Intl.PluralRules {})("pl").select(3)],
  "iterables": () => [undefined, new Set(["a", "b"]), "abc"].map((list) => new Intl.ListFormat().format(list)),
  "a list of numbers": () => new Intl.ListFormat().format([1, 2]),
  "a list that is null": () => new Intl.ListFormat().format(null),
  "relative milliseconds": () => new Intl.RelativeTimeFormat().format(1, "millisecond"),
  "relative without a unit": () => new Intl.RelativeTimeFormat().format(1),
  "relative BigInt": () => new Intl.RelativeTimeFormat().format(1n, "day"),
  "plural of a BigInt": () => new Intl.PluralRules().select(1n),
  "plural of nothing": () => new Intl.PluralRules().select(),
  "style without its unit": () => new Intl.NumberFormat("en", { style: "unit" }),
  "unit without its style": () => everyWay(new Intl.NumberFormat("en", { unit: "day", unitDisplay: "long" }), 2),
  "unit in the plural": () => new Intl.NumberFormat("en", { style: "unit", unit: "days" }),
  "exact amounts": () => ["pl", "fr", "es", "en"].flatMap((locale) => [22n, 10n ** 18n + 1n, 10n ** 17n + 2n, 10n ** 400n].map((value) => value.toLocaleString(locale, { style: "unit", unit: "year", unitDisplay: "long" }))),
});
