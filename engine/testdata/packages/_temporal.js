import { locales } from "../parity/_intl.js";

const zones = ["UTC", "America/New_York", "europe/berlin", "Asia/Calcutta", "Asia/Kolkata", "Australia/Lord_Howe", "US/Pacific", "+05:30"];

// Gives the cases for a polyfill's exports.
export function temporalCases({ Temporal, Intl: PatchedIntl }) {
  const instant = Temporal.Instant.from("2024-03-10T06:59:59.123456789Z");
  const date = Temporal.PlainDate.from("2024-01-31");
  const berlin = (text, options) => Temporal.ZonedDateTime.from(`${text}[Europe/Berlin]`, options);
  return {
    dates: () => [date.add({ months: 1 }), date.until("2027-03-01", { largestUnit: "year" }), date.dayOfWeek, date.weekOfYear],
    durations: () => [Temporal.Duration.from("PT100H").round({ largestUnit: "day" }), Temporal.Duration.from("P1M").total({ unit: "hour", relativeTo: berlin("2024-03-01") })],
    zones: () => zones.map((zone) => instant.toZonedDateTimeISO(zone).add({ seconds: 1 })),
    "clock changes": () => ["2024-03-31T02:30", "2024-10-27T02:30"].flatMap((text) => ["compatible", "earlier", "later"].map((disambiguation) => berlin(text, { disambiguation }))),
    transitions: () => ["next", "previous"].map((direction) => berlin("2024-06-01").getTimeZoneTransition(direction)),
    "length of a day": () => berlin("2024-03-31").hoursInDay,
    "distant times": () => ["1850-01-01T00:00Z", "1500-01-01T00:00Z", "-000100-06-01T00:00Z", "2500-07-01T00:00Z"].map((text) => Temporal.Instant.from(text).toZonedDateTimeISO("America/New_York")),
    "same zone": () => instant.toZonedDateTimeISO("Asia/Calcutta").equals(instant.toZonedDateTimeISO("Asia/Kolkata")),
    "unknown zone": () => instant.toZonedDateTimeISO("Mars/Olympus"),
    "bad date": () => Temporal.PlainDate.from("2023-02-29"),
    now: () => [Temporal.Now.timeZoneId(), Math.abs(Temporal.Now.instant().epochMilliseconds - Date.now()) < 60_000],
    "Gregorian eras": () => [date.withCalendar("gregory").era, date.withCalendar("gregory").toPlainYearMonth().toLocaleString("de")],
    "default locale": () => [date.toLocaleString(), instant.toLocaleString(undefined, { timeZone: "UTC" }), berlin("2024-06-01").toLocaleString()],
    "its DateTimeFormat": () => new PatchedIntl.DateTimeFormat("en-GB", { dateStyle: "full" }).formatToParts(date),
    ...Object.fromEntries(locales.map((locale) => [locale, () => [
      date.toLocaleString(locale),
      date.toLocaleString(locale, { dateStyle: "long" }),
      Temporal.PlainTime.from("15:04:05").toLocaleString(locale),
      date.toPlainDateTime("09:30").toLocaleString(locale, { month: "long", day: "numeric", hour: "numeric" }),
      berlin("2024-06-01T12:00").toLocaleString(locale),
    ]])),
  };
}
