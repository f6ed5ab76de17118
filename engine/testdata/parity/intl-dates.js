import { cases } from "./_cases.js";
import { chooser, locales, sampled } from "./_intl.js";

const { below, pick, options } = chooser(1);
const text = ["narrow", "short", "long"];
const digits = ["numeric", "2-digit"];
const styles = ["full", "long", "medium", "short"];
const clock = { hour12: [true, false], hourCycle: ["h11", "h12", "h23", "h24"] };
const zones = [
  "UTC", "America/New_York", "America/Los_Angeles", "America/Sao_Paulo", "America/St_Johns", "Europe/London", "Europe/Dublin",
  "Europe/Berlin", "Europe/Lisbon", "Europe/Moscow", "Africa/Cairo", "Asia/Kolkata", "Asia/Kathmandu", "Asia/Taipei", "Asia/Tokyo",
  "Australia/Sydney", "Australia/Lord_Howe", "Pacific/Apia", "Etc/GMT+5",
];

function components(locale) {
  const chosen = {
    ...options({ weekday: text, year: digits, month: [...digits, ...text], day: digits }, pick([0, 50, 90])),
    ...options({ hour: digits, minute: digits, second: digits }, pick([0, 50, 90])),
    ...options({ era: text, timeZoneName: ["short", "long", "shortOffset", "longOffset"], ...clock }, 20),
  };
  // These combinations are refused.
  if (chosen.hour && chosen.second) chosen.minute ??= "2-digit";
  if (locale === "de-CH" && chosen.weekday) delete chosen.era;
  return chosen.minute && chosen.second ? { ...chosen, ...options({ fractionalSecondDigits: [1, 2, 3] }, 30) } : chosen;
}

const styled = () => ({ ...options({ dateStyle: styles, timeStyle: styles }, 75), ...options(clock, 25) });
const moment = () => Date.UTC(1972 + below(53), below(12), 1 + below(31), below(24), pick([0, below(60)]), pick([0, below(60)]), below(1000));

function sample() {
  const locale = pick(locales);
  const keywords = below(5) ? "" : pick(["-u-ca-gregory", "-u-nu-latn", "-u-nu-thai", "-u-hc-h23", "-u-hc-h12", "-u-hc-h11-nu-deva", "-u-hc-h24"]);
  const settings = { ...pick([components, components, styled])(locale), timeZone: pick(zones) };
  // A second hour cycle is refused.
  if (keywords.includes("-hc-")) Object.assign(settings, { hour12: undefined, hourCycle: undefined });
  return [locale + keywords, settings, moment()];
}

// V8 takes the letters of a pattern's words for fields: Spanish "de" gives it a day, and "(month: 5)" an hour.
function trustedOptions(format, { era, weekday, month, day }) {
  const shown = format.formatToParts(0).map(({ type }) => type);
  const resolved = format.resolvedOptions();
  for (const name of ["year", "day", "hour", "minute", "second", "timeZoneName"]) {
    if (!shown.includes(name) || (name === "hour" && (era || weekday || (month && !day)))) delete resolved[name];
  }
  return resolved;
}

function everyWay(locale, settings, time) {
  const format = new Intl.DateTimeFormat(locale, settings);
  const date = new Date(time);
  return [
    format.format(date),
    format.formatToParts(time).map(({ type, value }) => `${type}=${value}`).join("|"),
    trustedOptions(format, settings),
    date.toLocaleString(locale, settings),
    settings.timeStyle ?? date.toLocaleDateString(locale, settings),
    settings.dateStyle ?? date.toLocaleTimeString(locale, settings),
  ];
}

const date = new Date("2024-03-10T07:00:00.045Z");
const zoned = (timeZone, time, more) => new Date(time).toLocaleString("en-US", { timeZone, timeZoneName: "short", ...more });
const resolve = (...args) => new Intl.DateTimeFormat(...args).resolvedOptions();

export const run = cases({
  defaults: () => [date.toLocaleString(), date.toLocaleDateString(), date.toLocaleTimeString(), Intl.DateTimeFormat().format(date)],
  "default zone": () => resolve(),
  "now by default": () => new Intl.DateTimeFormat("en", { year: "numeric" }).format() === String(new Date().getFullYear()),
  "spring forward": () => [-46, -45].map((shift) => zoned("America/New_York", +date + shift)),
  "fall back": () => ["00:59:59", "01:00:00"].map((time) => zoned("Europe/London", `2024-10-27T${time}Z`)),
  Greenwich: () => ["GMT", "Etc/GMT+0"].map((zone) => zoned(zone, 0)),
  "local mean time": () => zoned("America/New_York", "1850-01-01T00:00:00Z"),
  "far future": () => zoned("America/Chicago", "2500-07-01T00:00:00Z"),
  "ends of time": () => [-8.64e15, 8.64e15, "0000-06-01", "0001-01-01", "1582-10-10"].map((time) => zoned("UTC", time, { era: "short" })),
  "zone spellings": () => ["utc", "Etc/UTC", "GMT", "Greenwich", "asia/KOLKATA", "US/Eastern", "Europe/Kyiv"].map((timeZone) => resolve("en", { timeZone }).timeZone),
  keywords: () => ["de-u-nu-latn", "EN-gb-u-nu-latn-ca-gregory"].map((locale) => resolve(locale).locale),
  calendars: () => ["buddhist", "persian", "indian", "iso8601"].flatMap((calendar) => [{}, { dateStyle: "full" }].map((more) => date.toLocaleString("en", { calendar, ...more }))),
  "Persian new years": () => Array.from({ length: 400 }, (_, i) => new Date(Date.UTC(1720 + i, 2, 20 + (i % 2))).toLocaleDateString("fa", { timeZone: "UTC" })),
  "Indian days": () => Array.from({ length: 200 }, (_, i) => new Date(Date.UTC(2023, 0, 4 * i)).toLocaleDateString("en-u-ca-indian", { timeZone: "UTC" })),
  noon: () => ["12:00:00", "12:00:30", "12:01:00", "00:00:00"].map((time) => ["short", "medium"].map((timeStyle) => new Date(`2024-01-01T${time}Z`).toLocaleString("zh-TW", { timeStyle, timeZone: "UTC" }))),
  "zone abbreviations": () => ["PST", "IST", "EST"].map((zone) => zoned(zone, date)),
  "list of locales": () => [date.toLocaleDateString(["de", "fr"]), date.toLocaleDateString([])],
  "bound format": () => [0, date].map(new Intl.DateTimeFormat("sv-SE", { timeZone: "UTC" }).format),
  "parsed back": () => new Date(date.toLocaleString("en-US", { timeZone: "Asia/Tokyo" })).getHours(),
  class: () => [String(Intl), String(Intl.DateTimeFormat()), Intl.DateTimeFormat() instanceof Intl.DateTimeFormat, Object.keys(Intl)],
  subclass: () => new (class extends Intl.DateTimeFormat {})("de", { timeZone: "UTC" }).format(0),
  "invalid date": () => new Date(NaN).toLocaleString(),
  "invalid time": () => new Intl.DateTimeFormat().format(NaN),
  "time out of range": () => new Intl.DateTimeFormat().formatToParts(9e15),
  "string for a time": () => new Intl.DateTimeFormat().format("2024-01-01"),
  "unknown zone": () => zoned("Mars/Olympus", 0),
  "Go's name for a zone": () => zoned("Local", 0),
  "empty zone": () => zoned("", 0),
  "bad width": () => resolve("en", { month: "wide" }),
  "bad fraction": () => resolve("en", { fractionalSecondDigits: 4 }),
  "null options": () => resolve("en", null),
  "style and component": () => resolve("en", { dateStyle: "short", hour: "numeric" }),
  "time style for a date": () => date.toLocaleDateString("en", { timeStyle: "short" }),
  "date style for a time": () => date.toLocaleTimeString("en", { dateStyle: "short" }),
  "not a date": () => Date.prototype.toLocaleString.call({}),
  ...sampled(1500, sample, everyWay),
});
