import { icu, icuName } from "./icu.mjs";
import { available, languageOf } from "./locales.mjs";
import { memo } from "./table.mjs";

// The values of the option collation that are recorded, for the locales that have them.
const kinds = ["phonebk", "trad", "pinyin", "stroke", "dict", "compat", "phonetic"];

// These are as in ../collation.go.
const characterEnd = 0x20000;
const common = 0x500;

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => String.fromCodePoint(first + i));

// Texts are decomposed before they are compared.
const isRecorded = (text) => text === text.normalize("NFD") && /^[\0-\u{1ffff}]+$/u.test(text) && !/\p{Cs}/u.test(text);
const characters = range(0, characterEnd - 1).filter((char) => isRecorded(char) && !/[^\P{Cn}\p{Noncharacter_Code_Point}]/u.test(char));

/** Joins ICU's halves into collation elements: a primary, a secondary and a tertiary weight. */
function join(halves) {
  const elements = [];
  for (const half of halves) {
    const last = elements.at(-1);
    if ((half & 0xc0) === 0xc0) {
      last[0] += half >>> 16;
      last[1] += (half >>> 8) & 0xff;
      last[2] += half & 0x3f;
    } else {
      elements.push([(half >>> 16) * 0x10000, half & 0xff00, (half & 0xff) << 8]);
    }
  }
  return elements.filter((element) => element.some(Boolean));
}

function elementsOf(name, texts) {
  return icu.elements(name, texts).map((halves, i) => [texts[i], join(halves)]);
}

const tailoredTexts = (name) => icu.tailored(name).flatMap((item) => (Array.isArray(item) ? range(...item) : item)).filter(isRecorded);
const isPlain = (elements) => elements.length === 1 && elements[0][1] === common && elements[0][2] === common;

/**
 * Names each primary weight by a number, and gives those in order. The number is the code point of
 * a character that has just that weight, if there is one, so that locales have most numbers in common.
 */
function namePrimaries(table, compare, rootIDs) {
  const ids = new Map();
  const examples = new Map();
  const primaries = new Set();
  for (const [text, elements] of table) {
    const first = elements[0]?.[0];
    if (first && !examples.has(first)) examples.set(first, text);
    if (first && !ids.has(first) && isPlain(elements) && text === String.fromCodePoint(text.codePointAt(0))) ids.set(first, text.codePointAt(0));
    for (const [primary] of elements) if (primary) primaries.add(primary);
  }
  // A locale moves whole scripts, which the weights do not show. One that starts no text stays after its neighbour.
  const groups = [];
  let unnamed = rootIDs ? 2 * characterEnd : characterEnd;
  for (const primary of Uint32Array.from(primaries).sort()) {
    if (!ids.has(primary)) ids.set(primary, rootIDs?.get(primary) >= characterEnd ? rootIDs.get(primary) : unnamed++);
    if (examples.has(primary)) groups.push({ example: examples.get(primary), members: [] });
    groups.at(-1).members.push(ids.get(primary));
  }
  groups.sort((a, b) => compare(a.example, b.example));
  return { ids, groups };
}

function observe(table, locale, options, root) {
  const { ids, groups } = namePrimaries(table, new Intl.Collator(locale, options).compare, root?.ids);
  const encoded = new Map();
  for (const [text, elements] of table) {
    encoded.set(text, elements.flatMap(([primary, secondary, tertiary]) => [ids.get(primary) ?? 0, secondary, tertiary]));
  }
  const { compare } = new Intl.Collator(locale, { ...options, ignorePunctuation: true, sensitivity: "base" });
  const punctuation = groups.slice(0, 2000).filter(({ example }) => compare(example, "") === 0);
  return { ids, encoded, order: groups.flatMap(({ members }) => members), lastPunctuation: punctuation.at(-1).members.at(-1) };
}

/** Gives each run of consecutive numbers as its distance from the end of the last, and its length. */
function runs(numbers) {
  const encoded = [];
  let next;
  for (const number of numbers) {
    if (number === next) encoded[encoded.length - 1]++;
    else encoded.push(number - (next ?? 0), 1);
    next = number + 1;
  }
  return encoded;
}

/** Gives a collation as its changes to the root's, in the form of ../collation.go. */
function changes({ encoded, order, lastPunctuation }, root) {
  const positions = new Map(root?.order.map((id, i) => [id, i]));
  const usual = (text) => root?.encoded.get(text) ?? ([...text].length === 1 ? [text.codePointAt(0), common, common] : undefined);
  const differs = ([text, weights]) => {
    const other = usual(text);
    return other?.length !== weights.length || weights.some((weight, i) => weight !== other[i]);
  };
  return {
    runs: runs(order.map((id) => positions.get(id) ?? positions.size + id)),
    lastPunctuation,
    weights: Object.fromEntries([...encoded].filter(differs)),
  };
}

// One letter of each of the scripts that a locale may move.
const scripts = [..."aαаაաאاአकকਕકକகకಕകකกກཀကកᠠᎠ가あㄅ一𞤀ꀀᱚꯀܐހ"];

export function packCollations(pack) {
  const rootTable = new Map(elementsOf("root", [...characters, ...tailoredTexts("root")]));
  const root = observe(rootTable, "en", {});
  pack.add("root", changes(root));
  const once = memo();
  for (const tag of available(Intl.Collator)) {
    const offered = kinds.filter((kind) => new Intl.Locale(tag).collations.includes(kind));
    for (const kind of ["default", "search", ...offered]) {
      const options = { default: {}, search: { usage: "search" } }[kind] ?? { collation: kind };
      const name = icuName(tag) + (kind === "default" ? "" : `@collation=${{ phonebk: "phonebook", trad: "traditional", dict: "dictionary" }[kind] ?? kind}`);
      const tailored = elementsOf(name, tailoredTexts(name));
      const { compare } = new Intl.Collator(tag, options);
      const data = once(JSON.stringify([tailored, scripts.toSorted(compare)]), () => {
        // A collation can undo the root's contractions without listing them.
        const table = new Map([...rootTable, ...elementsOf(name, [...rootTable.keys()].slice(characters.length)), ...tailored]);
        return changes(observe(table, tag, options, root), root);
      });
      const { caseFirst, ignorePunctuation } = new Intl.Collator(tag, options).resolvedOptions();
      const backwards = compare("α\u0332β", "αβ\u0332") < 0; // no locale tailors this underline
      pack.add(`${tag}/${kind}`, { ...data, caseFirst, ignorePunctuation, backwards }, kind === "search" || tailored.length < 2000 ? kind : languageOf(tag) + kind);
    }
  }
}
