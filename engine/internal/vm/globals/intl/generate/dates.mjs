import { Table } from "./table.mjs";

// The order of these options, and of their values, is that of the tables in ../components.go.
const text = [undefined, "narrow", "short", "long"];
const digits = [undefined, "numeric", "2-digit"];
const styles = [undefined, "full", "long", "medium", "short"];
const hourCycle = ["h11", "h12", "h23", "h24"];
const dateOptions = { weekday: text, era: text, year: digits, month: [...digits, ...text.slice(1)], day: digits };
const timeOptions = {
  weekday: text, hourCycle, hour: digits, minute: digits, second: digits, fractionalSecondDigits: [undefined, 3],
  timeZoneName: [undefined, "short", "long", "shortOffset", "longOffset"],
};

function combinations(options) {
  return Object.entries(options).reduce(
    (sets, [name, values]) => sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))),
    [{}],
  );
}

// Each number of this moment has one digit, so padding shows.
const moment = Date.UTC(2001, 1, 3, 4, 5, 6, 789);
const series = (length, at) => Array.from({ length }, (_, i) => at(i));
const hours = series(24, (hour) => Date.UTC(2001, 1, 3, hour, 5, 6));
const momentsOfNames = {
  era: [Date.UTC(-1, 1), moment],
  month: series(12, (month) => Date.UTC(2001, month, 3)),
  weekday: series(7, (day) => Date.UTC(2001, 0, 7 + day)),
  hour: hours,
  dayPeriod: hours,
};

class Recorder {
  fields = new Table();
  #seen = new Map();

  constructor(locale) {
    this.locale = locale;
  }

  /** Gives the fields of the format that has these options. */
  observe(options) {
    const format = new Intl.DateTimeFormat(this.locale, { ...options, timeZone: "UTC" });
    // A few patterns have the year of the week by mistake, and formatToParts crashes on them.
    if (options.year && !format.format(Date.UTC(2021, 0, 1)).includes("21")) return [];
    const parts = format.formatToParts(moment);
    const resolved = format.resolvedOptions();
    const key = JSON.stringify([parts, resolved, options.weekday, options.month]);
    if (!this.#seen.has(key)) this.#seen.set(key, parts.map((part) => describe(part, format, resolved)));
    return this.#seen.get(key);
  }

  /** Gives a pattern as ../pattern.go reads it. */
  encode(fields) {
    return String.fromCodePoint(...fields.map((field) => "A".codePointAt(0) + this.fields.add(field)));
  }

  /** Gives a date's pattern with a field of type "time" where any time goes. */
  aroundTime(options) {
    const clock = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
    const time = this.observe(clock);
    const both = this.observe({ ...options, ...clock });
    if (both.length === 0) return both;
    const start = both.findIndex(({ type }) => type === "hour");
    const after = both.slice(both.findIndex(({ type }) => type === "second") + 1);
    if (time.at(-1).type === "literal") after[0] = { type: "literal", text: after[0].text.slice(time.at(-1).text.length) };
    return [...both.slice(0, start), { type: "time" }, ...after.filter((field) => field.text !== "")];
  }

  /** A zone alone would get a default date, so it cannot be observed. */
  time(options) {
    const { weekday, hour, minute, second, fractionalSecondDigits } = options;
    return (weekday ?? hour ?? minute ?? second ?? fractionalSecondDigits) ? this.observe(options) : [{ type: "timeZoneName" }];
  }
}

function describe({ type, value }, format, resolved) {
  if (type === "literal") return { type, text: value };
  if (type === "timeZoneName" || type === "fractionalSecond") return { type };
  const names = momentsOfNames[type]?.map((at) => format.formatToParts(at).find((part) => part.type === type).value);
  return { type, width: resolved[type], names, twoDigits: !names && value.length === 2 };
}

export function dateData(locale) {
  const recorder = new Recorder(locale);
  const table = (options, fields) => combinations(options).map((set) => recorder.encode(fields(set)));
  const cycle = (hour12) => new Intl.DateTimeFormat(locale, { hour: "numeric", hour12 }).resolvedOptions().hourCycle;
  return {
    hourCycle: cycle(undefined),
    hourCycle12: cycle(true),
    hourCycle24: cycle(false),
    dates: table(dateOptions, (set) => recorder.observe(set)),
    aroundTimes: table(dateOptions, (set) => recorder.aroundTime(set)),
    times: table(timeOptions, (set) => recorder.time(set)),
    styles: table({ hourCycle, dateStyle: styles, timeStyle: styles }, (set) => recorder.observe(set)),
    fields: recorder.fields.values,
  };
}
