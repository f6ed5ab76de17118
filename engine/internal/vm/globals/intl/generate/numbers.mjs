import { Table } from "./table.mjs";

const displays = ["symbol", "narrowSymbol", "code"];
const unknownCurrency = "QQQ";

/** Gives the fraction digits of those among the codes that ICU knows. */
export function currencyDigits(codes) {
  const names = new Intl.DisplayNames("en", { type: "currency", fallback: "none" });
  const digits = (currency) => new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits;
  return Object.fromEntries(codes.filter((code) => code === "XXX" || names.of(code)).map((code) => [code, digits(code)]));
}

/** Gives the parts with one of type "number" for all digits and separators, and no currency symbol. */
function template(parts) {
  const inside = ({ type }) => ["integer", "group", "decimal", "fraction", "infinity"].includes(type);
  const blank = (part) => (part.type === "currency" ? { type: "currency" } : part);
  return [...parts.slice(0, parts.findIndex(inside)), { type: "number" }, ...parts.slice(parts.findLastIndex(inside) + 1)].map(blank);
}

function observe(locale, options) {
  const format = new Intl.NumberFormat(locale, { ...options, minimumFractionDigits: 1, signDisplay: "exceptZero" });
  const partsOf = (number) => format.formatToParts(options.style === "percent" ? number / 100 : number);
  const texts = (number, wanted) => partsOf(number).filter(({ type }) => type === wanted).map(({ value }) => value);
  const plain = new Intl.NumberFormat(locale, options);
  const signs = (number) => ({
    unsigned: template(plain.formatToParts(number)),
    negative: template(partsOf(-number)),
    positive: template(partsOf(number)),
  });
  const layout = {
    finite: signs(1),
    nonFinite: signs(Infinity),
    decimal: texts(1, "decimal")[0],
    group: texts(1e9, "group")[0],
    laterGroups: texts(1e9, "integer").at(-2).length,
    groupsThousands: texts(1000, "group").length > 0,
  };
  return { layout, symbol: texts(1, "currency")[0] };
}

export function numberData(locale, codes) {
  const layouts = new Table();
  const notation = (currency, currencyDisplay) => {
    const observed = (currencySign) => observe(locale, { style: "currency", currency, currencyDisplay, currencySign });
    const { layout, symbol } = observed("standard");
    const accounting = layouts.add(observed("accounting").layout);
    return { symbol: symbol === currency ? undefined : symbol, standard: layouts.add(layout), accounting };
  };
  const otherCurrency = notation(unknownCurrency, "code");
  const currencies = (display) => Object.fromEntries(
    codes.map((code) => [code, notation(code, display)]).filter(([, found]) => JSON.stringify(found) !== JSON.stringify(otherCurrency)),
  );
  return {
    nan: new Intl.NumberFormat(locale).format(NaN),
    infinity: new Intl.NumberFormat(locale).format(Infinity),
    decimal: layouts.add(observe(locale, {}).layout),
    percent: layouts.add(observe(locale, { style: "percent" }).layout),
    currencies: Object.fromEntries(displays.map((display) => [display, currencies(display)])),
    otherCurrency,
    layouts: layouts.values,
  };
}
