import { DateTime, Duration, Info, Interval } from "luxon";
import { cases } from "../parity/_cases.js";
import { locales } from "../parity/_intl.js";

const start = DateTime.fromISO("2027-03-27T14:05:00", { zone: "Europe/Berlin" });
const widths = ["long", "short", "narrow"];

export const run = cases({
  arithmetic: () => [start.plus({ days: 1 }), start.plus({ hours: 24 }), start.endOf("month"), start.weekNumber, start.isInDST],
  zones: () => ["America/Los_Angeles", "Asia/Taipei", "UTC"].map((zone) => start.setZone(zone).toISO()),
  formats: () => [start.toFormat("cccc d LLLL yyyy, h:mm a ZZZZ"), start.toRFC2822(), start.toHTTP(), start.toSQL()],
  locales: () => ["en-US", "de", "fr", "ja"].map((locale) => [start.setLocale(locale).toLocaleString(DateTime.DATE_FULL), start.setLocale(locale).toFormat("LLL ccc")]),
  parse: () => [DateTime.fromFormat("28 März 2027", "d LLLL yyyy", { locale: "de", zone: "utc" }), DateTime.fromISO("2027-02-30").invalidReason],
  durations: () => [Duration.fromISO("PT90M").shiftTo("hours", "minutes").toObject(), Interval.after(start, { days: 2 }).length("hours")],
  weeks: () => ["en-US", "de", "pt-PT"].map((locale) => DateTime.utc(2027, 1, 2, { locale }).localWeekNumber),
  relative: () => start.toRelative({ base: start.plus({ days: 3 }) }),
  "relative in locales": () => locales.map((locale) => [{ days: 3 }, { hours: -1 }, { months: 5 }].map((offset) => widths.map((style) => start.setLocale(locale).toRelative({ base: start.plus(offset), style })))),
  "relative calendar": () => locales.map((locale) => [-2, -1, 0, 1, 40].map((days) => start.plus({ days }).setLocale(locale).toRelativeCalendar({ base: start }))),
  human: () => Duration.fromObject({ hours: 2, minutes: 3 }).toHuman(),
  "human in locales": () => locales.map((locale) => widths.map((width) => Duration.fromMillis(40_000_000_123, { locale }).rescale().toHuman({ unitDisplay: width, listStyle: width }))),
  features: () => Info.features(),
  "valid zones": () => [Info.isValidIANAZone("Asia/Tokyo"), Info.isValidIANAZone("Mars/Olympus")],
});
