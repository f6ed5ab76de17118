import i18next from "i18next";
import { cases } from "../parity/_cases.js";
import { locales } from "../parity/_intl.js";

const categories = ["zero", "one", "two", "few", "many", "other"];
const translation = {
  ...Object.fromEntries(categories.flatMap((category) => [[`item_${category}`, category], [`place_ordinal_${category}`, category]])),
  formats: "{{n, number}}; {{n, currency(EUR)}}; {{n, number(notation: compact)}}; {{day, datetime}}; {{ago, relativetime(quarter)}}; {{names, list}}",
};

async function translator(lng) {
  const instance = i18next.createInstance();
  await instance.init({ lng, fallbackLng: "en", resources: { en: { translation }, [lng]: { translation } }, interpolation: { escapeValue: false } });
  return instance;
}

async function everything(lng) {
  const instance = await translator(lng);
  const counts = [0, 1, 2, 3, 5, 11, 21, 22, 100, 1.5, 1e6];
  const values = { n: 12345.678, day: new Date(Date.UTC(2024, 1, 29)), ago: -2, names: ["A", "B", "C"], formatParams: { day: { dateStyle: "long", timeZone: "UTC" } } };
  return [
    instance.languages,
    instance.dir(),
    counts.map((count) => instance.t("item", { count })).join(),
    counts.map((count) => instance.t("place", { count, ordinal: true })).join(),
    instance.t("formats", values),
  ];
}

export const run = cases({
  "five in Russian": async () => (await translator("ru")).t("item", { count: 5 }),
  ...Object.fromEntries([...locales, "mt", "ga", "iw", "pt_BR", "EN-us", "zh-hant-hk", "dev", "xx-YY"].map((lng) => [lng, () => everything(lng)])),
});
