import { currencies, unknownCurrency } from "./currencies.mjs";
import { owners } from "./icu.mjs";
import { familyOf, languageOf, recorded } from "./locales.mjs";
import { memo, record, Table } from "./table.mjs";
import { byCategory, isDigits, samplesOf, template } from "./template.mjs";

const displays = ["symbol", "narrowSymbol", "code"];

/** Gives a function from a number to its templates without a sign, and with each. */
function signs(locale, options) {
  const plain = new Intl.NumberFormat(locale, options);
  const signed = new Intl.NumberFormat(locale, { ...options, signDisplay: "exceptZero" });
  return (number) => ({
    unsigned: template(plain.formatToParts(number)),
    negative: template(signed.formatToParts(-number)),
    positive: template(signed.formatToParts(number)),
  });
}

function layout(locale, options) {
  const format = new Intl.NumberFormat(locale, { ...options, minimumFractionDigits: 1 });
  const partsOf = (number) => format.formatToParts(options.style === "percent" ? number / 100 : number);
  const texts = (number, wanted) => partsOf(number).filter(({ type }) => type === wanted).map(({ value }) => value);
  const sizes = texts(1e12, "integer").map((digits) => [...digits].length);
  const templates = signs(locale, options);
  return {
    finite: templates(1),
    nonFinite: templates(Infinity),
    decimal: texts(1, "decimal")[0],
    group: texts(1e12, "group")[0],
    firstGroup: sizes.at(-1),
    laterGroups: sizes.at(-2),
    leastGrouped: [3, 4, 5, 6, 7].find((power) => texts(10 ** power, "group").length > 0) + 1,
  };
}

/** Gives how compact notation writes each power of ten from a thousand on. */
function compactSteps(locale, options, forms) {
  const settings = { ...options, notation: "compact", minimumFractionDigits: 0, maximumFractionDigits: 1, useGrouping: false };
  const format = new Intl.NumberFormat(locale, settings);
  const templates = signs(locale, settings);
  const padded = signs(locale, { ...settings, minimumFractionDigits: 1 });
  const samples = memo();
  return Array.from({ length: 17 }, (_, i) => {
    const power = i + 3;
    const digits = [...format.formatToParts(7 * 10 ** power).find(isDigits).value].length;
    const shift = power + 1 - digits;
    const form = (number, of = templates) => forms.add(of(Number(`${number}e${shift}`)));
    const least = 10 ** (digits - 1);
    const numbers = [0, 1, 2, 3, 4, 5, 6, 7, 11, 21, 0.5, 0.1, 2.5].map((more) => least + more).filter((number) => number > 1 && number < 10 * least);
    const step = { shift, forms: byCategory(samples(digits, () => samplesOf(locale, numbers)), form) };
    // Exactly one can have words of its own, such as "mille".
    if (digits === 1) Object.assign(step.forms, { 1: form(1), "1.0": form(1, padded) });
    return step;
  });
}

function numberData(locale, numberingSystem) {
  const layouts = new Table();
  const forms = new Table();
  const compacts = new Table();
  const compact = (options) => compacts.add(compactSteps(locale, options, forms));
  const once = memo();
  const notation = (currency, currencyDisplay) => {
    const options = (currencySign) => ({ numberingSystem, style: "currency", currency, currencyDisplay, currencySign });
    const parts = new Intl.NumberFormat(locale, { ...options("standard"), minimumFractionDigits: 2 }).formatToParts(-1234567.5);
    const symbol = parts.find(({ type }) => type === "currency").value;
    const accounting = new Intl.NumberFormat(locale, { ...options("accounting"), minimumFractionDigits: 2 }).format(-1234567.5);
    // Currencies that look alike in these samples, and whose symbols have letters at the same ends, are written alike.
    const ends = [/^\p{S}/u, /\p{S}$/u, /^\p{L}/u, /\p{L}$/u].map((end) => end.test(symbol));
    const key = [parts.map(({ type, value }) => (type === "currency" ? "¤" : value)).join(""), accounting.replace(symbol, "¤"), ends].join();
    const found = once(key, () => ({
      standard: layouts.add(layout(locale, options("standard"))),
      accounting: layouts.add(layout(locale, options("accounting"))),
      compact: compact(options("standard")),
    }));
    return { symbol: symbol === currency ? undefined : symbol, ...found };
  };
  const decimal = layouts.add(layout(locale, { numberingSystem }));
  const percent = layouts.add(layout(locale, { numberingSystem, style: "percent" }));
  const compactDecimal = record(["short", "long"], (compactDisplay) => compact({ numberingSystem, compactDisplay }));
  const otherCurrency = notation(unknownCurrency, "code");
  const notations = (display) => Object.fromEntries(
    currencies.map((code) => [code, notation(code, display)]).filter(([, found]) => JSON.stringify(found) !== JSON.stringify(otherCurrency)),
  );
  const part = (number) => new Intl.NumberFormat(locale, { numberingSystem }).formatToParts(number).find(({ type }) => type !== "literal");
  const symbols = { nan: part(NaN), infinity: part(Infinity) };
  const plain = { ...symbols, decimal, percent, compactDecimal, otherCurrency, currencies: record(displays, notations), layouts: layouts.values };
  return { plain, compact: { forms: forms.values, steps: compacts.values } };
}

/** Gives the numbering systems in which a locale has other signs or patterns than with Latin digits. */
function specialSystems(locale) {
  const money = { style: "currency", currency: "USD" };
  const styles = [{}, { style: "percent" }, money, { ...money, currencySign: "accounting" }, { ...money, notation: "compact" }, { notation: "compact", compactDisplay: "long" }];
  const sample = (numberingSystem) => styles.map((style) => {
    const format = new Intl.NumberFormat(locale, { ...style, numberingSystem });
    return format.format(-123456789.5).replace(/[\p{Nd}〇一二三四五六七八九]/gu, "0") + format.format(NaN);
  }).join();
  const latin = sample("latn");
  return Intl.supportedValuesOf("numberingSystem").filter((system) => sample(system) !== latin);
}

export function packNumbers(pack) {
  const digits = (currency) => new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits;
  pack.add("currency digits", record(currencies.filter((code) => digits(code) !== 2), digits));
  const once = memo();
  for (const tag of recorded) {
    const source = [languageOf(tag), tag === "pt-PT", owners(tag, "", "NumberElements")].join();
    const special = once(source, () => specialSystems(tag));
    // Every locale has special signs for Arabic digits. They are recorded where they are likely to be asked for.
    const own = new Intl.NumberFormat(tag).resolvedOptions().numberingSystem;
    const isWanted = (system) => system === own || !system.startsWith("arab") || familyOf(tag).endsWith("Arab") || ["en", "en-US"].includes(tag);
    for (const system of ["latn", ...special.filter(isWanted)]) {
      const { plain, compact } = once([source, owners(tag, "curr", "Currencies"), system].join(), () => numberData(tag, system));
      pack.add(`${tag}/${system}`, { ...plain, special }, familyOf(tag));
      pack.add(`${tag}/${system}/compact`, compact, `${familyOf(tag)} compact`);
    }
  }
}
