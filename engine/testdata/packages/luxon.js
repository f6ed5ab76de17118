import { DateTime, Duration, Info, Interval } from "luxon";
import { cases } from "../parity/_cases.js";

const start = DateTime.fromISO("2027-03-27T14:05:00", { zone: "Europe/Berlin" });

export const run = cases({
  arithmetic: () => [start.plus({ days: 1 }), start.plus({ hours: 24 }), start.endOf("month"), start.weekNumber, start.isInDST],
  zones: () => ["America/Los_Angeles", "Asia/Taipei", "UTC"].map((zone) => start.setZone(zone).toISO()),
  formats: () => [start.toFormat("cccc d LLLL yyyy, h:mm a ZZZZ"), start.toRFC2822(), start.toHTTP(), start.toSQL()],
  locales: () => ["en-US", "de", "fr", "ja"].map((locale) => [start.setLocale(locale).toLocaleString(DateTime.DATE_FULL), start.setLocale(locale).toFormat("LLL ccc")]),
  parse: () => [DateTime.fromFormat("28 März 2027", "d LLLL yyyy", { locale: "de", zone: "utc" }), DateTime.fromISO("2027-02-30").invalidReason],
  durations: () => [Duration.fromISO("PT90M").shiftTo("hours", "minutes").toObject(), Interval.after(start, { days: 2 }).length("hours")],
  weeks: () => ["en-US", "de", "pt-PT"].map((locale) => DateTime.utc(2027, 1, 2, { locale }).localWeekNumber),
  relative: () => start.toRelative({ base: start.plus({ days: 3 }) }),
  "valid zones": () => [Info.isValidIANAZone("Asia/Tokyo"), Info.isValidIANAZone("Mars/Olympus")],
});
