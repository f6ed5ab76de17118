import { Table } from "./table.mjs";

const day = 86400;
const year = (number) => Date.UTC(number, 0) / 1000;

function namer(locale, timeZone, timeZoneName) {
  const format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName, year: "numeric" });
  return (seconds) => format.formatToParts(seconds * 1000).find(({ type }) => type === "timeZoneName").value;
}

function canonical(timeZone) {
  try {
    const id = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    return id === "UTC" && namer("en", timeZone, "short")(0) === "GMT" ? "Etc/GMT0" : id; // greenwich in ../zone.go
  } catch {
    return undefined;
  }
}

function offsetSeconds(text) {
  const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d+/g) ?? [];
  return (text.includes("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + Number(seconds));
}

/** Yields the start of time, and each second at which the zone's offset or English name changes. */
function* changes(timeZone) {
  const [name, offset] = ["long", "longOffset"].map((timeZoneName) => new Intl.DateTimeFormat("en", { timeZone, timeZoneName, weekday: "narrow" }));
  const read = (format, at) => format.format(at * 1000).slice(3);
  const state = (at) => `${read(offset, at)}|${read(name, at)}`;
  let at = year(1800);
  let current = state(at);
  yield [at, ...current.split("|")];
  while (at < year(2040)) {
    let next = at + (at < year(1970) ? 60 : 20) * day;
    if (state(next) !== current) {
      while (next - at > 1) {
        const middle = Math.floor((at + next) / 2);
        if (state(middle) === current) at = middle;
        else next = middle;
      }
      current = state(next);
      yield [next, ...current.split("|")];
    }
    at = next;
  }
}

/** Splits a zone's history into periods in which each offset has one name. */
function periodsOf(timeZone, locales, names) {
  const periods = [{ from: year(1800), names: {} }];
  const known = new Map();
  let namers;
  for (const [at, offsetText, english] of changes(timeZone)) {
    const key = english.startsWith("GMT") ? "" : english;
    if (!known.has(key)) {
      namers ??= locales.flatMap((locale) => ["short", "long"].map((style) => namer(locale, timeZone, style)));
      known.set(key, names.add(namers.map((name) => name(at)).map((name) => (/^(GMT|UTC).\d/.test(name) ? "" : name))));
    }
    const offset = offsetSeconds(offsetText);
    if ((periods.at(-1).names[offset] ?? known.get(key)) !== known.get(key)) periods.push({ from: at, names: {} });
    periods.at(-1).names[offset] = known.get(key);
  }
  return periods;
}

function offsetSymbols(locale) {
  const [, ahead, separator] = namer(locale, "Asia/Kolkata", "shortOffset")(0).match(/^(.*)5(.*)30$/);
  const [, behind] = namer(locale, "Etc/GMT+5", "shortOffset")(0).match(/^(.*)5$/);
  return { ahead, behind, separator, shortZero: namer(locale, "UTC", "shortOffset")(0), longZero: namer(locale, "UTC", "longOffset")(0) };
}

export function zoneData(ids, locales) {
  const names = new Table();
  const pairs = ids.map((id) => [id, canonical(id)]).filter(([, target]) => target);
  const targets = [...new Set(pairs.map(([, target]) => target))];
  const column = (index) => names.values.map((row) => row[index]);
  return {
    ids: Object.fromEntries(pairs),
    periods: Object.fromEntries(targets.map((id) => [id, periodsOf(id, locales, names)])),
    names: (locale) => ({ ...offsetSymbols(locale), short: column(2 * locales.indexOf(locale)), long: column(2 * locales.indexOf(locale) + 1) }),
  };
}
