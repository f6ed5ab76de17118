import { owners } from "./icu.mjs";
import { familyOf, recorded } from "./locales.mjs";
import { memo, Table } from "./table.mjs";

// The order of these options, and of their values, is that of the tables in ../components.go.
const text = [undefined, "narrow", "short", "long"];
const digits = [undefined, "numeric", "2-digit"];
const styles = [undefined, "full", "long", "medium", "short"];
const hourCycles = ["h11", "h12", "h23", "h24"];
const dateOptions = { weekday: text, era: text, year: digits, month: [...digits, ...text.slice(1)], day: digits };
const clockOptions = { hourCycle: ["h12", "h23"], hour: digits, minute: digits, second: digits, fractionalSecondDigits: [undefined, 3] };
const zoneStyles = [undefined, "short", "long", "shortOffset", "longOffset"];
const styleOptions = { hourCycle: hourCycles, dateStyle: styles, timeStyle: styles };

// A date of each length that has its own way to be joined to a time: short, medium, long and full.
const dateLengths = [{ month: "numeric" }, { month: "short" }, { month: "long" }, { month: "long", weekday: "long" }];

function combinations(options) {
  return Object.entries(options).reduce(
    (sets, [name, values]) => sets.flatMap((set) => values.map((value) => ({ ...set, [name]: value }))),
    [{}],
  );
}

// No locale has Limbu digits in its words, so they tell a number from a name such as "1月".
const numberingSystem = "limb";
const inLimbu = (number) => number.replace(/\d/g, (digit) => String.fromCharCode(0x1946 + Number(digit)));
const isNumber = (value) => /^[\u1946-\u194f]+$/.test(value);

const series = (length, at) => Array.from({ length }, (_, i) => at(i));

// Each number of a calendar's moment has one digit, so padding shows. Its lastDay is in the first week of the next year.
const gregory = {
  moment: Date.UTC(2001, 1, 3, 4, 5, 6, 789),
  months: series(12, (month) => Date.UTC(2001, month, 3)),
  lastDay: Date.UTC(2024, 11, 31),
  lastDaysYear: "24",
};
const calendars = {
  gregory,
  iso8601: gregory,
  buddhist: { ...gregory, lastDaysYear: "67" },
  indian: {
    moment: Date.UTC(2001, 3, 23, 4, 5, 6, 789),
    months: series(12, (month) => Date.UTC(2001, 3 + month, 3)),
    lastDay: Date.UTC(2025, 2, 21),
    lastDaysYear: "46",
  },
  persian: {
    moment: Date.UTC(2001, 3, 23, 4, 5, 6, 789),
    months: series(12, (month) => Date.UTC(2001, 3 + month, 3)),
    lastDay: Date.UTC(2025, 2, 20),
    lastDaysYear: "03",
  },
};

class Recorder {
  fields = new Table();
  #described = memo();

  constructor(locale, calendar) {
    this.locale = locale;
    this.calendar = calendar;
    this.moments = calendars[calendar];
  }

  #format(options, keywords = "") {
    return new Intl.DateTimeFormat(this.locale + keywords, { ...options, calendar: this.calendar, numberingSystem, timeZone: "UTC" });
  }

  /** Gives the fields of the format that has these options, or none if it cannot be recorded. */
  observe(options, keywords) {
    const format = this.#format(options, keywords);
    // A few patterns have the year of the week by mistake, and formatToParts crashes on them.
    const hasYear = options.year ?? options.dateStyle;
    if (hasYear && !format.format(this.moments.lastDay).includes(inLimbu(this.moments.lastDaysYear))) return [];
    const parts = format.formatToParts(this.moments.moment);
    const resolved = format.resolvedOptions();
    const has = (wanted) => parts.some(({ type }) => type === wanted);
    // A name can depend on its neighbours: a month is declined after a day, and "noon" needs no minutes.
    const neighbours = { month: [has("day"), has("year"), has("weekday")], weekday: [parts.length > 1, has("day"), has("hour")], dayPeriod: [has("minute"), has("second"), resolved.hourCycle] };
    const key = ({ type, value }) => [type, value, resolved[type], options[type], options.dateStyle, options.timeStyle, neighbours[type]].join();
    const fields = parts.map((part) => this.#described(key(part), () => this.#describe(part, format, resolved)));
    return fields.includes(undefined) ? [] : fields;
  }

  #describe({ type, value }, format, resolved) {
    if (type === "literal") return { type, text: value };
    if (type === "timeZoneName" || type === "fractionalSecond") return { type };
    const width = resolved[type];
    if (isNumber(value)) return type === "weekday" ? undefined : { type, width, twoDigits: value.length === 2 };
    const moments = {
      era: [Date.UTC(-1, 1), this.moments.moment],
      month: this.moments.months,
      weekday: series(7, (day) => Date.UTC(2001, 0, 7 + day)),
      dayPeriod: [...series(24, (hour) => Date.UTC(2001, 1, 3, hour, 5, 6)), Date.UTC(2001, 1, 3, 12)],
    }[type];
    return moments && { type, width, names: moments.map((at) => format.formatToParts(at).find((part) => part.type === type).value) };
  }

  /** Gives a pattern as ../pattern.go reads it. */
  encode(fields) {
    return String.fromCodePoint(...fields.map((field) => "A".codePointAt(0) + this.fields.add(field)));
  }

  /** Gives the words around a date and a time, with fields of type "date" and "time" where those go. */
  joiner(length) {
    const date = { ...length, day: "numeric" };
    const time = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
    const show = (options) => this.#format(options).format(this.moments.moment);
    const original = this.#format({ ...date, ...time }).formatToParts(this.moments.moment).map(({ value }) => value).join("");
    const both = show({ ...date, ...time });
    const [datePiece, timePiece] = [date, time].map(show);
    const marked = both.replace(timePiece, (found) => "\u0002".repeat(found.length)).replace(datePiece, (found) => "\u0001".repeat(found.length));
    const fields = [...marked.matchAll(/(\p{Cc})\1*|\P{Cc}+/gu)].map(({ 0: found, 1: mark, index }) => {
      if (mark) return { type: mark === "\u0001" ? "date" : "time" };
      return { type: "literal", text: original.slice(index, index + found.length) };
    });
    if (fields.filter(({ type }) => type !== "literal").length !== 2) throw new Error(`${this.locale} joins a date and a time as ${both}`);
    return fields;
  }

  date(options) {
    const { weekday, year, month, day } = options;
    if (weekday ?? year ?? month ?? day) return this.observe(options);
    // An era alone would get a default date, so it is observed beside a time.
    return this.observe({ ...options, minute: "numeric" }).filter(({ type }) => type === "era");
  }

  time(options, keywords) {
    const { weekday, hour, minute, second, fractionalSecondDigits } = options;
    // checkGaps in ../components.go refuses these.
    if ((fractionalSecondDigits && !(minute && second)) || (hour && second && !minute)) return [];
    // A zone alone would get a default date, so it cannot be observed.
    if (!(weekday ?? hour ?? minute ?? second)) return [{ type: "timeZoneName" }];
    return this.observe(options, keywords);
  }

  /** An hour cycle in the tag changes the styles, and with them the times that have hours and minutes. */
  keywordTime({ hourCycle, ...options }) {
    return options.hour && options.minute ? this.time(options, `-u-hc-${hourCycle}`) : [];
  }

  style({ hourCycle, dateStyle, timeStyle }, asKeyword) {
    if (!timeStyle && (asKeyword || !dateStyle)) return [];
    return asKeyword ? this.observe({ dateStyle, timeStyle }, `-u-hc-${hourCycle}`) : this.observe({ hourCycle, dateStyle, timeStyle });
  }
}

function dateData(locale, calendar) {
  const recorder = new Recorder(locale, calendar);
  const table = (options, fields) => combinations(options).map((set) => recorder.encode(fields(set)));
  return {
    dates: table(dateOptions, (set) => recorder.date(set)),
    joiners: dateLengths.map((length) => recorder.encode(recorder.joiner(length))),
    times: table({ ...clockOptions, timeZoneName: zoneStyles }, (set) => recorder.time(set)),
    weekdayTimes: table({ ...clockOptions, weekday: text }, (set) => (set.weekday ? recorder.time(set) : [])),
    keywordTimes: table({ ...clockOptions, hourCycle: hourCycles, timeZoneName: zoneStyles }, (set) => recorder.keywordTime(set)),
    styles: table(styleOptions, (set) => recorder.style(set, false)),
    keywordStyles: table(styleOptions, (set) => recorder.style(set, true)),
    fields: recorder.fields.values,
  };
}

/** Records each locale's own calendar and the Gregorian. English has more, as libraries compute with it. */
export function packDates(pack) {
  const once = memo();
  for (const tag of recorded) {
    const { calendar: own, hourCycle } = new Intl.DateTimeFormat(tag, { hour: "numeric" }).resolvedOptions();
    const key = [owners(tag, "", "calendar", "fields"), own, hourCycle, (0.5).toLocaleString(tag, { numberingSystem })];
    for (const calendar of new Set(["en", "en-US", "en-GB"].includes(tag) ? ["gregory", "iso8601", "buddhist", "persian"] : [own, "gregory"])) {
      pack.add(`${tag}/${calendar}`, once([key, calendar].join(), () => dateData(tag, calendar)), familyOf(tag) + calendar);
    }
  }
}

/** Records a calendar that is no locale's own. @js-temporal/polyfill formats a date in it as it loads. */
export function packIndianCalendar(pack) {
  for (const tag of ["en", "en-US", "en-GB"]) pack.add(tag, dateData(tag, "indian"), "en");
}
