// The letters that stand for the types of parts, as in ../template.go.
const letters = { number: "n", literal: "l", unit: "u", currency: "c", compact: "k", minusSign: "-", plusSign: "+", percentSign: "%" };

export const isDigits = ({ type }) => ["integer", "group", "decimal", "fraction", "infinity"].includes(type);

/** Encodes parts, with one of type "number" for all digits and separators, and no currency symbol. */
export function template(parts) {
  const first = parts.findIndex(isDigits);
  const merged = first < 0 ? parts : [...parts.slice(0, first), { type: "number", value: "" }, ...parts.slice(parts.findLastIndex(isDigits) + 1)];
  if (merged.some(({ type, value }) => !letters[type] || value.includes("|"))) throw new Error(`cannot record ${JSON.stringify(parts)}`);
  return merged.map(({ type, value }) => letters[type] + (type === "currency" ? "" : value)).join("|");
}

/** Gives the first of some numbers in each of a locale's plural categories. */
export function samplesOf(locale, numbers = [1, 2, 3, 5, 0, 6, 7, 10, 11, 20, 21, 100, 2.5, 0.5, 1e6]) {
  const rules = new Intl.PluralRules(locale === "pt-PT" ? locale : locale.split("-")[0]);
  return new Map(numbers.toReversed().map((number) => [rules.select(number), number]));
}

/** Gives a value for each plural category, but for those that are as "other" is. */
export function byCategory(samples, valueOf) {
  const all = [...samples].map(([category, number]) => [category, valueOf(number)]);
  const other = all.find(([category]) => category === "other")?.[1];
  return Object.fromEntries(all.filter(([category, value]) => category === "other" || value !== other));
}
