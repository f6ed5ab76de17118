import { readFileSync } from "node:fs";
import { owners } from "./icu.mjs";
import { familyOf, recorded } from "./locales.mjs";
import { memo, Table } from "./table.mjs";

// ICU knows these beside the IANA names.
const abbreviations = "ACT AET AGT ART AST BET BST CAT CNT CST CTT EAT ECT IET IST JST MIT NET NST PLT PNT PRT PST SST VST".split(" ");

const day = 86400;
const year = (number) => Date.UTC(number, 0) / 1000;

// An offset shows by its Limbu digits, which no name has.
function namer(locale, timeZone, timeZoneName) {
  const format = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName, minute: "numeric", numberingSystem: "limb" });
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

/** Gives the spans in which a zone keeps its offset and name, and one sample for each English name. */
function historyOf(timeZone) {
  const samples = new Map();
  const spans = [...changes(timeZone)].map(([at, offset, english]) => {
    const named = !/^GMT./.test(english);
    const key = named ? english : "";
    if (!samples.has(key)) samples.set(key, { at, named });
    return { at, offset: offsetSeconds(offset), sample: samples.get(key) };
  });
  return { spans, samples: [...samples.values()] };
}

/** Splits a zone's history into periods in which each offset has one name. */
function periodsOf(spans, indexOf) {
  const periods = [{ from: year(1800), names: {} }];
  for (const { at, offset, sample } of spans) {
    const name = indexOf.get(sample);
    if ((periods.at(-1).names[offset] ?? name) !== name) periods.push({ from: at, names: {} });
    periods.at(-1).names[offset] = name;
  }
  return periods;
}

function offsetSymbols(locale) {
  const offset = (timeZone, style) => namer(locale, timeZone, style)(Date.UTC(2020, 0) / 1000);
  // There is a form for hours, one with minutes, and one with seconds. {H} or {HH} stands for the hours.
  const template = (text) => text
    .replace(/\u1946?[\u1947-\u194f]/, (hours) => `{${"H".repeat(hours.length)}}`)
    .replace(/[\u1946-\u194f]{2}/, "{MM}")
    .replace(/[\u1946-\u194f]{2}/, "{SS}");
  const forms = (style) => ({
    zero: offset("UTC", style).replaceAll("\u1946", "{0}"),
    ahead: [offset("Etc/GMT-5", style), offset("Asia/Kolkata", style), namer(locale, "Asia/Kolkata", style)(year(1850))].map(template),
    behind: [offset("Etc/GMT+5", style), offset("America/St_Johns", style), namer(locale, "America/New_York", style)(year(1850))].map(template),
  });
  return { shortOffset: forms("shortOffset"), longOffset: forms("longOffset") };
}

/** Records the IANA names, each zone's periods, and each locale's names for those. */
export function packZones(pack) {
  const ids = [...readFileSync("/usr/share/zoneinfo/tzdata.zi", "utf8").matchAll(/^(?:Z|L \S+) (\S+)/gm)].map((match) => match[1]);
  const pairs = [...ids, ...abbreviations].sort().map((id) => [id, canonical(id)]).filter(([, target]) => target);
  const firstOf = memo();
  const source = (tag) => firstOf(owners(tag, "zone", "zoneStrings"), () => tag);
  const locales = [...new Set(recorded.map(source))];
  const histories = [...new Set(pairs.map(([, target]) => target))].map((id) => [id, historyOf(id)]);

  // One locale at a time, because V8 remembers only the last locale's patterns.
  const rows = new Map(histories.flatMap(([, { samples }]) => samples.map((sample) => [sample, []])));
  for (const locale of locales) {
    for (const [id, { samples }] of histories) {
      const namers = samples.some(({ named }) => named) ? ["short", "long"].map((style) => namer(locale, id, style)) : [];
      for (const sample of samples) {
        const texts = sample.named ? namers.map((name) => name(sample.at)) : ["", ""];
        rows.get(sample).push(texts.map((name) => (/[\u1946-\u194f]/.test(name) ? "" : name)));
      }
    }
  }
  const names = new Table();
  const indexOf = new Map([...rows].map(([sample, row]) => [sample, names.add(row)]));
  pack.add("ids", Object.fromEntries(pairs));
  pack.add("primary", Intl.supportedValuesOf("timeZone"));
  pack.add("periods", Object.fromEntries(histories.map(([id, { spans }]) => [id, periodsOf(spans, indexOf)])));
  const once = memo();
  for (const tag of recorded) {
    const column = (style) => names.values.map((row) => row[locales.indexOf(source(tag))][style]);
    pack.add(tag, once(source(tag), () => ({ ...offsetSymbols(tag), short: column(0), long: column(1) })), familyOf(tag));
  }
}
