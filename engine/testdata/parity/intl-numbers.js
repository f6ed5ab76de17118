import { cases } from "./_cases.js";
import { chooser, locales, sampled } from "./_intl.js";

const { below, pick, options } = chooser(2);
const currencies = "USD EUR GBP JPY CHF CAD AUD INR BRL MXN SEK PLN KRW CNY TWD KWD CLF XOF PTE XXX ABC eur".split(" ");
const edges = [0, -0, NaN, Infinity, -Infinity, 0.5, 1.5, -2.5, 1.005, 999.9995, 1000, 1e21, 1e-7, -0.0004, 0.05, 5e-324, "1e3", "-12345678901234567890.125"];

const sample = () => [
  pick(locales) + (below(8) ? "" : pick(["-u-nu-latn", "-u-nu-deva", "-u-nu-thai", "-u-nu-mathbold"])),
  {
    ...pick([{}, { style: "percent" }, { style: "currency", currency: pick(currencies) }, { style: "currency", currency: pick(currencies) }]),
    ...options({ minimumSignificantDigits: [1, 3, 5], maximumSignificantDigits: [1, 2, 6, 21] }, 10),
    ...options({
      currencyDisplay: ["symbol", "narrowSymbol", "code", "name"],
      currencySign: ["standard", "accounting"],
      minimumIntegerDigits: [1, 2, 5],
      minimumFractionDigits: [0, 1, 2, 4],
      maximumFractionDigits: [0, 1, 2, 5, 20],
      useGrouping: [true, false, "min2", "auto", "always", "false"],
      signDisplay: ["auto", "never", "always", "exceptZero", "negative"],
      roundingMode: ["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"],
      trailingZeroDisplay: ["auto", "stripIfInteger"],
    }, 25),
  },
  below(3) ? Number(`${pick(["", "-"])}${below(10 ** (1 + below(9)))}e-${below(7)}`) : pick(edges),
];

const compact = () => [
  pick(locales),
  {
    notation: "compact",
    ...pick([{}, {}, { style: "currency", currency: pick(currencies) }]),
    ...options({ compactDisplay: ["short", "long", "long"] }, 70),
    ...options({
      currencyDisplay: ["narrowSymbol", "code"],
      minimumFractionDigits: [0, 1],
      maximumFractionDigits: [1, 2],
      maximumSignificantDigits: [1, 3],
      useGrouping: [true, false, "auto"],
      signDisplay: ["never", "always", "exceptZero"],
      roundingMode: ["ceil", "floor"],
    }, 12),
  },
  below(8) ? Number(`${pick(["", "", "-"])}${pick([1, 2, 5, 21, 9.9999, below(1000) / 100])}e${below(19)}`) : pick(edges),
];

function stepped() {
  const places = below(4);
  const rounding = { roundingIncrement: pick([2, 5, 10, 25, 50, 250, 5000]), ...options({ roundingMode: ["ceil", "trunc", "halfEven", "halfFloor"] }, 50) };
  return ["de-CH", { minimumFractionDigits: places, maximumFractionDigits: places, ...rounding }, (below(20000) - 5000) / pick([8, 40, 1000])];
}

function everyWay(locale, settings, value) {
  const format = new Intl.NumberFormat(locale, settings);
  const parts = format.formatToParts(value).map(({ type, value }) => `${type}=${value}`);
  return [format.format(value), parts.join("|"), format.resolvedOptions(), Number(value).toLocaleString(locale, settings)];
}

const { format } = new Intl.NumberFormat("en", { maximumFractionDigits: 20 });
const cyclic = [1000];
cyclic.push(cyclic);

export const run = cases({
  defaults: () => [(1234567.891).toLocaleString(), Intl.NumberFormat().format(-0.0005), Object(1e4).toLocaleString("de")],
  bigints: () => [(2n ** 80n).toLocaleString("en-IN"), format(-(10n ** 30n)), (5n).toLocaleString("fr", { style: "percent" }), Object(0n).toLocaleString()],
  strings: () => ["", " 12.50 ", "0x10", "0b11", "+.5", "5.", "1e400", "1e-400", "-0", "1,000", "Infinity", "1.00000000000000000005"].map(format),
  others: () => [undefined, null, true, [7], {}, new Date(5), Object(9n), { valueOf: () => "9007199254740993" }].map(format),
  arrays: () => [[1234.5, null, new Date(0), "x", [2e3]].toLocaleString("de", { timeZone: "UTC" }), cyclic.toLocaleString("fr")],
  "typed arrays": () => [new Float64Array([0.5, 1e3]).toLocaleString("de", { style: "percent" }), new BigInt64Array([1000n]).toLocaleString()],
  symbol: () => format(Symbol()),
  "not a number": () => Number.prototype.toLocaleString.call("1"),
  "no currency": () => (1).toLocaleString("en", { style: "currency" }),
  "bad currency": () => (1).toLocaleString("en", { style: "currency", currency: "€" }),
  "bad digits": () => (1).toLocaleString("en", { maximumFractionDigits: -1 }),
  "bad grouping": () => (1).toLocaleString("en", { useGrouping: "yes" }),
  "bad locale": () => (1).toLocaleString("en_US"),
  "Arabic digits": () => ["en", "ar", "fa", "ur"].map((locale) => (-1234.5).toLocaleString(locale, { numberingSystem: "arab", style: "percent" })),
  "bad increment": () => (1).toLocaleString("en", { roundingIncrement: 3 }),
  "increment without places": () => (1).toLocaleString("en", { roundingIncrement: 5 }),
  "increment for money": () => (1.23).toLocaleString("de-CH", { style: "currency", currency: "CHF", roundingIncrement: 5 }),
  ...sampled(1200, sample, everyWay),
  ...sampled(500, compact, everyWay),
  ...sampled(100, stepped, everyWay),
});
