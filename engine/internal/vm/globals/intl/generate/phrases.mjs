const widths = ["long", "short", "narrow"];
const clockAndCalendar = ["year", "month", "week", "day", "hour", "minute", "second"];

// Among these is a number of each plural category of every locale.
const samples = [1, 2, 5, 2.5, 1e6];

const record = (keys, valueOf) => Object.fromEntries(keys.map((key) => [key, valueOf(key)]));
const isDigits = ({ type }) => ["integer", "group", "decimal", "fraction"].includes(type);

/** Gives the parts around a number for each plural category, but for those that are as "other" is. */
function forms(locale, partsOf) {
  const rules = new Intl.PluralRules(locale);
  const all = record(rules.resolvedOptions().pluralCategories, (category) => {
    const parts = partsOf(samples.find((number) => rules.select(number) === category));
    if (!parts.some(isDigits)) throw new Error(`${locale} has no number in ${JSON.stringify(parts)}`);
    return { before: parts.slice(0, parts.findIndex(isDigits)), after: parts.slice(parts.findLastIndex(isDigits) + 1) };
  });
  return Object.fromEntries(Object.entries(all).filter(([category, form]) => category === "other" || JSON.stringify(form) !== JSON.stringify(all.other)));
}

function amounts(locale, unitDisplay, unit) {
  const format = new Intl.NumberFormat(locale, { style: "unit", unit, unitDisplay });
  return forms(locale, (number) => format.formatToParts(number));
}

function relativeTimes(locale, style, unit) {
  const [always, auto] = ["always", "auto"].map((numeric) => new Intl.RelativeTimeFormat(locale, { style, numeric }));
  const named = [-2, -1, 0, 1, 2].filter((offset) => !auto.formatToParts(offset, unit).some(isDigits));
  return {
    past: forms(locale, (number) => always.formatToParts(-number, unit)),
    future: forms(locale, (number) => always.formatToParts(number, unit)),
    names: record(named, (offset) => auto.format(offset, unit)),
  };
}

function separators(locale, style, type) {
  const format = new Intl.ListFormat(locale, { style, type });
  const between = (...items) => {
    const [before, ...texts] = format.format(items.map((item) => `${item}@`)).split(/.@/);
    if (before || texts.pop()) throw new Error(`${locale} has text around a list`);
    return texts;
  };
  const [start, middle, end] = between(..."aaaa");
  return { pair: between(..."aa")[0], start, middle, end };
}

/** Gives a locale's words in the form of ../phrases.go. */
export function phraseData(locale) {
  const table = (keys, observe) => record(widths, (width) => record(keys, (key) => observe(locale, width, key)));
  return {
    amounts: table([...clockAndCalendar, "millisecond"], amounts),
    relativeTimes: table([...clockAndCalendar, "quarter"], relativeTimes),
    lists: table(["conjunction", "disjunction", "unit"], separators),
  };
}
