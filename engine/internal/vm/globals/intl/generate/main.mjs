// Writes ../data by observing the Intl of the Node.js that runs it. Recording the outcome of ICU's
// pattern matching for each set of options spares the Go code from imitating that matching.
//
// Usage: node main.mjs TZDATA.ZI, where the file supplies the names of the IANA zones.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { alphabetData } from "./alphabets.mjs";
import { dateData } from "./dates.mjs";
import { currencyDigits, numberData } from "./numbers.mjs";
import { phraseData } from "./phrases.mjs";
import { zoneData } from "./zones.mjs";

// The tags of a group share the data of the first.
const groups = [
  "en en-US", "en-AU", "en-CA", "en-GB", "en-IE", "en-IN", "en-NZ", "en-SG",
  "de de-DE", "de-AT", "de-CH", "es es-ES", "es-MX", "fr fr-FR", "fr-CA", "it it-IT",
  "ja ja-JP", "ko ko-KR", "nl nl-NL", "pl pl-PL", "pt pt-BR", "pt-PT", "sv sv-SE",
  "zh zh-CN zh-Hans zh-Hans-CN", "zh-TW zh-Hant zh-Hant-TW",
].map((group) => group.split(" "));

function write(name, value) {
  writeFileSync(new URL(`../data/${name}.json.gz`, import.meta.url), gzipSync(JSON.stringify(value), { level: 9 }));
}

function describeTag(tag, file) {
  const resolved = (Service) => new Service(tag).resolvedOptions().locale;
  const week = new Intl.Locale(tag).weekInfo;
  return { file, dates: resolved(Intl.DateTimeFormat), numbers: resolved(Intl.NumberFormat), collation: resolved(Intl.Collator), week };
}

function spellings(alphabet, length) {
  return length === 0 ? [""] : spellings(alphabet, length - 1).flatMap((start) => [...alphabet].map((char) => start + char));
}

const letters = "abcdefghijklmnopqrstuvwxyz";
const isReplaced = (tag) => Intl.getCanonicalLocales(tag)[0].toLowerCase() !== tag;
const digits = currencyDigits(spellings(letters.toUpperCase(), 3));
const zoneIDs = [...readFileSync(process.argv[2], "utf8").matchAll(/^(?:Z|L \S+) (\S+)/gm)].map((match) => match[1]);
const zones = zoneData(zoneIDs.sort(), groups.map(([locale]) => locale));
const alphabets = alphabetData(groups.map(([locale]) => locale));

write("index", {
  source: `CLDR ${process.versions.cldr}, ICU ${process.versions.icu}, Node.js ${process.versions.node}`,
  locales: Object.fromEntries(groups.flatMap((tags) => tags.map((tag) => [tag, describeTag(tag, tags[0])]))),
  alphabets: Object.keys(alphabets).filter((name) => name !== "root"),
  currencyDigits: Object.fromEntries(Object.entries(digits).filter(([, count]) => count !== 2)),
});
write("deprecated", {
  languages: [...spellings(letters, 2), ...spellings(letters, 3)].filter(isReplaced),
  subtags: [...spellings(letters, 2), ...spellings("0123456789", 3), "qaai"].filter((subtag) => isReplaced(`en-${subtag}`)),
});
write("zones", zones.ids);
write("zone-periods", zones.periods);
for (const [name, alphabet] of Object.entries(alphabets)) write(`${name}.alphabet`, alphabet);
for (const [locale] of groups) {
  write(`${locale}.dates`, dateData(locale));
  write(`${locale}.numbers`, numberData(locale, Object.keys(digits)));
  write(`${locale}.phrases`, phraseData(locale));
  write(`${locale}.zones`, zones.names(locale));
}
