import { cases } from "./_cases.js";
import { chooser, sampled } from "./_intl.js";

const { below, pick } = chooser(4);
const classes = ["Collator", "DateTimeFormat", "ListFormat", "NumberFormat", "PluralRules", "RelativeTimeFormat"];

const tag = () => [
  ["en", "DE", "nl", "es", "zh", "sr", "pt", "iw", "in", "sh", "tl", "no", "mo", "deu", "cmn", "xx", "und", "default", "ar", "th", "fa", "mt", "e", "english"],
  ["", "", "", "-Latn", "-hant", "-Cyrl"],
  ["", "", "-BE", "-419", "-tw", "-US", "-DD", "-276", "-UK", "-ZZ", "_US", "-"],
  ["", "", "", "", "", "-1996", "-fonipa-1901", "-1996-1996"],
  ["", "", "", "-u-nu-thai", "-u-nu-xxxx", "-u-ca-buddhist-nu-latn", "-u-hc-h23", "-u-kn-true-kf-lower", "-u-ca-islamicc", "-u-foo-nu-deva-nu-beng", "-a-bcd", "-u"],
  ["", "", "", "", "-x-private", "-x-u-nu-thai"],
].map(pick).join("");

const resolved = (tags, options) => classes.map((name) => {
  const { locale, calendar, numberingSystem } = new Intl[name](tags, options).resolvedOptions();
  return [locale, calendar, numberingSystem, Intl[name].supportedLocalesOf(tags)];
});

const fields = ["baseName", "language", "script", "region", "calendar", "caseFirst", "collation", "hourCycle", "numberingSystem", "numeric"];
const described = (...args) => {
  const locale = new Intl.Locale(...args);
  return [`${locale}`, ...fields.map((field) => locale[field])];
};

export const run = cases({
  parts: () => ["de", "zh-hant-tw", "en-GB-u-ca-gregory"].map((tag) => {
    const locale = new Intl.Locale(tag);
    return [`${locale}`, locale.baseName, locale.language, locale.script, locale.region];
  }),
  week: () => ["en", "en-IN", "de-AT", "pt-PT", "ar-EG", "fa", "he", "de-US", "es-419", "zh-Hant"].map((tag) => new Intl.Locale(tag).weekInfo),
  "as a locale": () => [(1234.5).toLocaleString(new Intl.Locale("de")), new Intl.NumberFormat([new Intl.Locale("de")]).format(0.5)],
  "no tag": () => new Intl.Locale(),
  "a wrong tag": () => new Intl.Locale("en_US"),
  "a wrong option": () => new Intl.Locale("en", { hourCycle: "h25" }),
  "the default": () => [(1234.5).toLocaleString("default"), new Date(0).toLocaleString("default", { month: "long", timeZone: "UTC" })],
  values: () => ["calendar", "collation", "currency", "numberingSystem", "timeZone", "unit"].map(Intl.supportedValuesOf),
  "no such values": () => Intl.supportedValuesOf("colour"),
  ...sampled(200, () => ["canonical", tag()], (_, text) => [Intl.getCanonicalLocales(text), described(text)]),
  ...sampled(100, () => [tag(), pick([{ region: "ch" }, { script: "arab", language: "fa" }, { calendar: "roc", numeric: true }, { hourCycle: "h12", numberingSystem: "latn" }])], described),
  ...sampled(300, () => [Array.from({ length: 1 + below(2) }, tag), pick([{}, {}, { numberingSystem: "latn" }, { numberingSystem: "none" }, { calendar: "gregory" }])], resolved),
});
