import { cases } from "./_cases.js";
import { chooser, locales, sampled } from "./_intl.js";

const words = `
  a A á Á ä b Z z å Åsa ö Öl oz ñu nube nz łan lz mąka maz cote coté côte côté Straße Strasse STRASSE æble aeble Müller Mueller
  item2 item10 item02 Item1 item０３ 0 00 1.5 1.10 -1 10 9 ½ _x x_ x-y xy co-op coop $5 €5 ₿5 ₽5 😀 🤔 🚀 ❤️ e\u0301 é ﬁn fin
  иод йод Иван ёж еж αβ Άλφα שלום سلام เก กา ขา 张 王 李 陳 東京 大阪 重庆 重要 沈阳 沈 藏文 あい アイ かー カード かあど がっこう かつこう 가 각 나 한국 韓國
`.trim().split(/\s+/);
const settings = [{}, { numeric: true }, ...["base", "accent", "case"].map((sensitivity) => ({ sensitivity }))];

const { below, pick, options } = chooser(3);

// Each text is made of the pieces of one group, so that many differ only in accents or case.
const groups = [
  "o O œ Œ oe ôe ô ö ő ø ơ ọ ộ e é è ê ę ë", "a A aa Aa AA å ä æ ae ą â ă ạ ậ á à ā ǎ \u0301 \u0323", "c C h H ch Ch cs ccs č ç d dz dž đ ð s ß ss š ş z ż ź",
  "i I ı İ í j y ü u ū ǖ v w l ł ll l· n ñ ng t þ th", "1 2 02 10 0 ٣ ３ ½ ² a - _ . , $", "и й е ё Е і ї г ґ ь \u0306", "ا أ إ آ ى ي ی ك ک ه ة \u064e ـ",
  "か カ が ｶ ー あ ァ ゝ ゞ は ぱ", "เ แ ก ข า ำ \u0e48 \u0e49 ๆ -", "क ख ़ क़ ् ष ं ँ ि", "가 각 ㄱ ᄀ 家 價 一 重 庆 长 丁",
].map((group) => group.split(" "));

function sample() {
  const pieces = pick(groups);
  const texts = Array.from({ length: 12 }, () => Array.from({ length: 1 + below(3) }, () => pick(pieces)).join(""));
  const chosen = options({
    sensitivity: ["base", "accent", "case", "variant"],
    numeric: [true, false],
    caseFirst: ["upper", "lower", "false"],
    ignorePunctuation: [true, false],
    usage: ["search", "sort"],
    collation: ["phonebk", "stroke", "trad", "pinyin"],
  }, 15);
  return [pick(locales) + (below(6) ? "" : pick(["-u-kn", "-u-kf-upper", "-u-co-phonebk", "-u-kn-false"])), chosen, texts];
}

function everyPair(locale, chosen, texts) {
  const collator = new Intl.Collator(locale, chosen);
  return [texts.map((a, i) => texts.slice(0, i).map((b) => "<=>"[collator.compare(a, b) + 1]).join("")).join(" "), collator.resolvedOptions()];
}

function ordered(locale, chosen) {
  const collator = new Intl.Collator(locale, chosen);
  const sorted = [...words].sort(collator.compare);
  const sign = (word, i) => (i > 0 && sorted[i - 1].localeCompare(word, locale, chosen) === 0 ? "=" : "<");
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
    [undefined, "en-US", "tr", "az-AZ", "el", "nl", "ru", "lt", ["tr", "en"]].map((locale) => [
      "istanbul ıß άλφα ijs i̇̀ į̇".toLocaleUpperCase(locale),
      "İSTANBUL I Ì Í Ĩ Į́ J̃ ΟΔΟΣ".toLocaleLowerCase(locale),
    ]),
  "bad casing locale": () => "a".toLocaleUpperCase("not a locale"),
  canonical: () => Intl.getCanonicalLocales(["EN-us", "en-US", "zh-hant-tw", "es-419", "xx", "de-u-nu-latn-kn-true-ca-gregory"]),
  "no locales": () => [Intl.getCanonicalLocales(), Intl.getCanonicalLocales(5)],
  "empty tag": () => Intl.getCanonicalLocales(""),
  "number for a tag": () => Intl.getCanonicalLocales([5]),
  "null locales": () => Intl.getCanonicalLocales(null),
  supported: () => [Intl.Collator, Intl.DateTimeFormat, Intl.NumberFormat].map((service) => service.supportedLocalesOf([...locales, "xx", "DE-at"])),
  ...Object.fromEntries(locales.map((locale, i) => [locale, () => ordered(locale, settings[i % settings.length])])),
  ...sampled(500, sample, everyPair),
});
