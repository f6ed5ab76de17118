// TestLocalTimesInOtherZones runs this in a dozen zones.
import { between, pick, print, sample, times } from "./_samples.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const WEEK = 7 * 24 * HOUR;
const offsetAt = (time) => new Date(time).getTimezoneOffset();

// Gives the start of the year, and the hours in it at which the clocks change.
function changes(year) {
  const found = [Date.UTC(year, 0)];
  for (let time = found[0]; time < Date.UTC(year + 1, 0); time += WEEK) {
    if (offsetAt(time) === offsetAt(time + WEEK)) continue;
    let hour = time;
    while (offsetAt(hour) === offsetAt(time)) hour += HOUR;
    found.push(hour);
  }
  return found;
}

const two = (number) => String(number).padStart(2, "0");
const fieldsOf = (date) => [date.getFullYear(), date.getMonth(), date.getDate(), date.getHours(), date.getMinutes(), date.getSeconds(), date.getMilliseconds()];
const setters = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];

function around(change) {
  const [year, month, day, hour] = fieldsOf(new Date(change - 1));
  for (let minutes = -30; minutes <= 150; minutes += 30) {
    const clock = new Date(Date.UTC(year, month, day, hour, minutes));
    const iso = clock.toISOString().slice(0, -1);
    const written = `${clock.getUTCMonth() + 1}/${clock.getUTCDate()}/${year} ${clock.getUTCHours()}:${two(clock.getUTCMinutes())}`;
    print(iso, () => [new Date(year, month, day, hour, minutes), new Date(iso), Date.parse(written)]);

    // Each setter moves a date to that time from one step away, and also sets what the date has already.
    const fields = [year, month, day, hour, minutes, 0, 0];
    print("moved", () => setters.map((name, i) => new Date(...fields.with(i, fields[i] - 1))["set" + name](fields[i])));
    const time = change + (minutes - 60) * MINUTE;
    print("kept", () => setters.map((name, i) => new Date(time)["set" + name](fieldsOf(new Date(time))[i])));
  }
}

function hoursOf(year, month, day) {
  let count = 0;
  for (const date = new Date(year, month, day); date.getDate() === day && count < 100; count++) date.setHours(date.getHours() + 1);
  return count;
}

const field = () => pick([0, 1, 12, 31, 99, 2024, -1, 1.9, -0.5, 400, "7", null, between(-99, 99), between(0, 60), pick([NaN, undefined, Infinity, 1e20])]);

export function run() {
  print("New York's gap", () => [new Date(2024, 2, 10, 2, 30), hoursOf(2024, 2, 10)]);
  print("Berlin's overlap", () => [new Date(2024, 9, 27, 2, 30), hoursOf(2024, 9, 27)]);
  for (const year of [1996, 2011, 2018, 2024]) changes(year).forEach(around);
  for (const time of [Date.UTC(2024, 0, 15), Date.UTC(2024, 6, 15), NaN]) {
    print("texts", (date) => [`${date}`, date.toDateString(), date.toTimeString(), date.toUTCString(), Date.parse(date)], new Date(time));
  }
  print("before time zones", () => [offsetAt(Date.UTC(1800, 0)), new Date(1800, 0), new Date(1800, 0).setHours(5), new Date(NaN).getTimezoneOffset()]);
  print("winter of another year", () => new Date(1982, 11, 2).toString());
  sample(40, () => [2024, ...times(between(1, 7), field)], { constructor: (...fields) => new Date(...fields) });
  sample(60, () => [pick([NaN, 1709200800123]), pick(setters.slice(1)), times(between(0, 4), field)], {
    setter: (time, name, fields) => new Date(time)["set" + name](...fields),
  });
  sample(10, () => [pick([NaN, 1709200800123]), pick([99, 99.5, 2001, NaN, 1e7])], {
    year: (time, year) => [new Date(time).setYear(year), new Date(time).setFullYear(year + 1900), new Date(year, 5)],
  });
}
