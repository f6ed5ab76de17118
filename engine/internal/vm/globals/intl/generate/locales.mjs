import { icu } from "./icu.mjs";

export const languageOf = (tag) => tag.split("-")[0];

/** Names the locales whose data are much alike. */
export function familyOf(tag) {
  const { language, script } = new Intl.Locale(tag).maximize();
  return `${language}-${script}`;
}

const installed = Object.values(icu.resource("res_index")).flatMap(Object.keys).map((name) => name.replaceAll("_", "-"));
const plain = installed.filter((tag) => /^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-\d{3})?$/.test(tag));
const withoutScripts = plain.map((tag) => tag.replace(/-[A-Z][a-z]{3}/, ""));
const pluralLanguages = Object.keys(icu.resource("plurals").locales).filter((name) => name !== "root").map((name) => name.replace("_", "-"));
const candidates = [...new Set([...plain, ...withoutScripts, ...pluralLanguages, "no-NO"])].sort();

/** Gives the tags for which a class of Intl has data. */
export const available = (Service) => candidates.filter((tag) => new Service(tag).resolvedOptions().locale === tag);

const languages = process.env.LANGUAGES?.split(",");

/** The tags whose formats are recorded. A language comes before its variants. */
export const recorded = available(Intl.NumberFormat).filter((tag) => languages?.includes(languageOf(tag)) ?? true);
