import { currencies, unknownCurrency } from "./currencies.mjs";
import { owners } from "./icu.mjs";
import { familyOf, recorded } from "./locales.mjs";
import { memo, record } from "./table.mjs";
import { byCategory, isDigits, samplesOf, template } from "./template.mjs";

const widths = ["long", "short", "narrow"];
const timeUnits = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"];
const units = [...Intl.supportedValuesOf("unit"), "kilometer-per-hour", "mile-per-hour", "meter-per-second", "mile-per-gallon", "liter-per-kilometer"];

const byWidth = (keys, observe) => record(widths, (width) => record(keys, (key) => observe(width, key)));

function amounts(locale, samples) {
  return byWidth(units, (unitDisplay, unit) => {
    const format = new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay });
    return byCategory(samples, (number) => template(format.formatToParts(number)));
  });
}

function relativeTimes(locale, samples) {
  return byWidth(timeUnits, (style, unit) => {
    const [always, auto] = ["always", "auto"].map((numeric) => new Intl.RelativeTimeFormat(locale, { style, numeric }));
    const named = [-2, -1, 0, 1, 2].filter((offset) => !auto.formatToParts(offset, unit).some(isDigits) && auto.format(offset, unit) !== always.format(offset, unit));
    return {
      past: byCategory(samples, (number) => template(always.formatToParts(-number, unit))),
      future: byCategory(samples, (number) => template(always.formatToParts(number, unit))),
      names: record(named, (offset) => auto.format(offset, unit)),
    };
  });
}

function currencyNames(locale, samples) {
  const format = (currency) => new Intl.NumberFormat(locale, { style: "currency", currency, currencyDisplay: "name", minimumFractionDigits: 0, maximumFractionDigits: 1 });
  const namesOf = (currency) => {
    const named = format(currency);
    return byCategory(samples, (number) => named.formatToParts(number).find(({ type }) => type === "currency").value);
  };
  const names = currencies.map((code) => [code, namesOf(code)]).filter(([code, forms]) => Object.values(forms).some((name) => name !== code));
  return {
    phrase: byCategory(samples, (number) => template(format(unknownCurrency).formatToParts(number))),
    names: Object.fromEntries(names),
  };
}

function lists(locale) {
  return byWidth(["conjunction", "disjunction", "unit"], (style, type) => {
    const format = new Intl.ListFormat(locale, { style, type });
    // Hebrew adds a hyphen before an item in another script.
    const around = (length) => format.format(Array(length).fill("א@")).split("א@");
    const [beforePair, pair, afterPair] = around(2);
    const [before, start, middle, end, after] = around(4);
    return { beforePair, pair, afterPair, before, start, middle, end, after };
  });
}

export function packPhrases(pack) {
  const once = memo();
  for (const tag of recorded) {
    const samples = samplesOf(tag);
    const add = (name, sources, observe) => {
      const data = once([name, tag === "pt-PT", familyOf(tag), sources].join(), () => observe(tag, samples));
      pack.add(`${tag}/${name}`, data, familyOf(tag) + name);
    };
    add("amounts", owners(tag, "unit", "units", "unitsShort", "unitsNarrow") + owners(tag, "", "NumberElements"), amounts);
    add("relative", owners(tag, "", "fields"), relativeTimes);
    add("currencies", owners(tag, "curr", "Currencies", "CurrencyPlurals", "CurrencyUnitPatterns"), currencyNames);
    add("lists", owners(tag, "", "listPattern"), lists);
  }
}
