import { cases } from "./_cases.js";
import { locales } from "./_intl.js";

const words = `
  a A á Á ä b Z z å Åsa ö Öl oz ñu nube nz łan lz mąka maz cote coté côte côté Straße Strasse STRASSE æble aeble Müller Mueller
  item2 item10 item02 Item1 item０３ 0 00 1.5 1.10 -1 10 9 ½ _x x_ x-y xy co-op coop $5 €5 ₿5 ₽5 😀 🤔 🚀 ❤️ e\u0301 é ﬁn fin
  иод йод Иван ёж еж αβ Άλφα שלום سلام เก กา ขา 张 王 李 陳 東京 大阪 重庆 重要 沈阳 沈 藏文 あい アイ かー カード かあど がっこう かつこう 가 각 나 한국 韓國
`.trim().split(/\s+/);
const settings = [{}, { numeric: true }, ...["base", "accent", "case"].map((sensitivity) => ({ sensitivity }))];

function ordered(locale, options) {
  const collator = new Intl.Collator(locale, options);
  const sorted = [...words].sort(collator.compare);
  const sign = (word, i) => (i > 0 && sorted[i - 1].localeCompare(word, locale, options) === 0 ? "=" : "<");
  return [sorted.map((word, i) => sign(word, i) + word).join(""), collator.resolvedOptions()];
}

export const run = cases({
  "default order": () => [...words].sort((a, b) => a.localeCompare(b)),
  "changing locale": () => ["de", "sv", undefined, "sv", ["de"]].map((locale) => "ä".localeCompare("z", locale)),
  conversions: () => ["undefined".localeCompare(), "1".localeCompare(1), Intl.Collator().compare(2, 10), "".localeCompare("\0")],
  "rare character that decides nothing": () => ["𠮷a".localeCompare("𠮷b"), "a𠮷".localeCompare("b")],
  "null receiver": () => String.prototype.localeCompare.call(null, "a"),
  symbol: () => "a".localeCompare(Symbol()),
  "bad sensitivity": () => "a".localeCompare("b", "en", { sensitivity: "some" }),
  casing: () =>
    [undefined, "en-US", "tr", "az-AZ", "el", "nl", "ru", ["tr", "en"]].map((locale) => [
      "istanbul ıß άλφα ijs".toLocaleUpperCase(locale),
      "İSTANBUL I Ì ΟΔΟΣ".toLocaleLowerCase(locale),
    ]),
  "bad casing locale": () => "a".toLocaleUpperCase("not a locale"),
  canonical: () => Intl.getCanonicalLocales(["EN-us", "en-US", "zh-hant-tw", "es-419", "xx", "de-u-nu-latn-kn-true-ca-gregory"]),
  "no locales": () => [Intl.getCanonicalLocales(), Intl.getCanonicalLocales(5)],
  "empty tag": () => Intl.getCanonicalLocales(""),
  "number for a tag": () => Intl.getCanonicalLocales([5]),
  "null locales": () => Intl.getCanonicalLocales(null),
  supported: () => [Intl.Collator, Intl.DateTimeFormat, Intl.NumberFormat].map((service) => service.supportedLocalesOf([...locales, "xx", "DE-at"])),
  ...Object.fromEntries(locales.flatMap((locale) => settings.map((options) => [locale + JSON.stringify(options), () => ordered(locale, options)]))),
});
