import { cases } from "./_cases.js";

export const run = cases({
  parts: () => ["de", "zh-hant-tw", "en-GB-u-ca-gregory"].map((tag) => {
    const locale = new Intl.Locale(tag);
    return [`${locale}`, locale.baseName, locale.language, locale.script, locale.region];
  }),
  week: () => ["en", "en-IN", "de-AT", "pt-PT"].map((tag) => new Intl.Locale(tag).weekInfo),
  "as a locale": () => [(1234.5).toLocaleString(new Intl.Locale("de")), new Intl.NumberFormat([new Intl.Locale("de")]).format(0.5)],
  "no tag": () => new Intl.Locale(),
  "a wrong tag": () => new Intl.Locale("en_US"),
});
