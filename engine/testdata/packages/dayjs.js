import dayjs from "dayjs";
import customParseFormat from "dayjs/plugin/customParseFormat.js";
import timezone from "dayjs/plugin/timezone.js";
import utc from "dayjs/plugin/utc.js";
import { cases } from "../parity/_cases.js";

for (const plugin of [customParseFormat, timezone, utc]) dayjs.extend(plugin);
const zones = ["Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"];

export const run = cases({
  arithmetic: () => [dayjs.utc("2028-01-31").add(1, "month"), dayjs.utc("2027-03-28").diff("2026-01-01T00:00:00Z", "day")],
  parse: () => [dayjs.utc("28.03.2027 14:05", "DD.MM.YYYY HH:mm"), dayjs("31.02.2027", "DD.MM.YYYY", true).isValid()],
  "to a zone": () => zones.flatMap((zone) => ["2027-03-28T00:59:00Z", "2027-03-28T01:00:00Z", "2027-07-01T22:00:00Z"].map((time) => dayjs(time).tz(zone).format())),
  "from a zone": () => zones.flatMap((zone) => ["2027-03-28 02:30", "2027-12-24 00:00"].map((time) => dayjs.tz(time, zone).toISOString())),
  "start of day": () => dayjs("2027-03-28T12:00:00Z").tz("Europe/Berlin").startOf("day").toISOString(),
  "a zone's name": () => [dayjs.tz("2027-07-01", "America/New_York").offsetName(), dayjs.tz("2027-07-01", "Europe/Berlin").offsetName("long")],
  "an unknown zone": () => dayjs().tz("Mars/Olympus"),
});
