import { icu } from "./icu.mjs";
import { available, recorded } from "./locales.mjs";
import { record } from "./table.mjs";

// The order is that of the services in ../locale.go.
const services = [Intl.Collator, Intl.DateTimeFormat, Intl.ListFormat, Intl.NumberFormat, Intl.PluralRules, Intl.RelativeTimeFormat];

function locales() {
  const all = {};
  services.forEach((Service, i) => {
    for (const tag of available(Service)) (all[tag] ??= { services: 0 }).services |= 1 << i;
  });
  for (const tag of recorded) {
    const { calendar, hourCycle, numberingSystem } = new Intl.DateTimeFormat(tag, { hour: "numeric" }).resolvedOptions();
    Object.assign(all[tag], { calendar, hourCycle, numberingSystem });
  }
  return all;
}

function aliases() {
  const { language, script, territory, variant } = icu.resource("metadata").alias;
  const spelled = (name) => name.toLowerCase().replaceAll("_", "-");
  const table = (entries) => Object.fromEntries(Object.entries(entries).map(([name, { replacement }]) => [spelled(name), spelled(replacement)]));
  const canonical = (tag) => Intl.getCanonicalLocales(tag)[0].toLowerCase();
  // Node.js leaves a few of these as they are.
  const languages = Object.entries(table(language)).filter(([name]) => !/^[a-z]{2,3}$/.test(name) || canonical(name) !== name);
  return { languages: Object.fromEntries(languages), scripts: table(script), regions: table(territory), variants: table(variant) };
}

/** Parses a condition such as "v = 0 and i % 10 = 2..4 or n = 1 @integer 1, 2", as ../plural.go reads it. */
function condition(text) {
  return text.replace(/@.*/, "").split(" or ").map((alternative) => alternative.split(" and ").map((relation) => {
    const [, operand, modulus, operator, list] = relation.trim().match(/^(\w)(?: % (\d+))? (!?=) (\S+)$/);
    const ranges = list.split(",").map((item) => item.split("..").map(Number)).map(([least, most = least]) => [least, most]);
    return { operand, modulus: Number(modulus ?? 0), negated: operator === "!=", ranges };
  }));
}

function packPlurals(pack) {
  const { locales: cardinal, locales_ordinals: ordinal, rules } = icu.resource("plurals");
  for (const tag of available(Intl.PluralRules)) {
    for (const [type, sets] of Object.entries({ cardinal, ordinal })) {
      const set = rules[sets[tag.replace("-", "_")] ?? sets[tag.split("-")[0]]] ?? {};
      const cases = Object.entries(set).filter(([category]) => category !== "other").map(([category, text]) => ({ category, anyOf: condition(text) }));
      pack.add(`${tag}/${type}`, { cases, categories: new Intl.PluralRules(tag, { type }).resolvedOptions().pluralCategories }, "plurals");
    }
  }
}

/** Gives the week of each region, and of each tag that names none. */
function weeks(tags) {
  const alphabet = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const regions = [...alphabet.flatMap((a) => alphabet.map((b) => a + b)), "001", "150", "419"];
  return {
    ...record(regions, (region) => new Intl.Locale("en", { region }).weekInfo),
    ...record(tags.filter((tag) => !new Intl.Locale(tag).region), (tag) => new Intl.Locale(tag).weekInfo),
  };
}

/** Gives how Node.js reports each collation that a locale offers, which follows no simple rule. */
function collations(tag) {
  return record(new Intl.Locale(tag).collations, (collation) => {
    const byOption = new Intl.Collator(tag, { collation }).resolvedOptions();
    const byKeyword = new Intl.Collator(`${tag}-u-co-${collation}`).resolvedOptions();
    return { name: byOption.collation, byOption: byOption.locale, byKeyword: byKeyword.locale };
  });
}

export function packTags(pack) {
  const all = locales();
  const digitsOf = (numberingSystem) => new Intl.NumberFormat("en", { numberingSystem, useGrouping: false, minimumIntegerDigits: 10 }).format(123456789);
  pack.add("source", `CLDR ${process.versions.cldr}, ICU ${process.versions.icu}, Node.js ${process.versions.node}`);
  pack.add("locales", all);
  pack.add("aliases", aliases());
  pack.add("digits", record(Intl.supportedValuesOf("numberingSystem"), digitsOf));
  pack.add("values", record(["calendar", "collation", "currency", "numberingSystem", "unit"], Intl.supportedValuesOf));
  pack.add("collations", record(available(Intl.Collator), collations));
  pack.add("weeks", weeks(Object.keys(all)));
  packPlurals(pack);
}
