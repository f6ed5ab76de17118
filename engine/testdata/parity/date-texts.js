import { between, pick, print, random, sample, textOf } from "./_samples.js";

const known = [
  "2024-02-29 10:00:00-05:00", "2024-02-29 10:00:00-0500", "2024-02-29 10:00:00-05", "2024-02-29 10:00:00.123456+05:30",
  "0000-00-00", "0000-00-00 00:00:00", "1709200800", "1/32/2024", "31/12/2024", "20240229", "2024-02-30", "2024-13-01", "",
  "2024-02-29t10:00:00z", "2024-02-29T10:00:00-05", "2024-02-29T24:00:00Z", "2024-02-29T24:00:00.0001Z", "2024-02-29T10Z",
  "+275760-09-13T00:00:00.000Z", "+275760-09-13T00:00:00.001Z", "-271821-04-20T00:00:00Z", "-000000-01-01T00:00:00Z",
  "Thu, 29 Feb 2024 10:00:00 GMT", "Thu Feb 29 2024 10:00:00 GMT-0500 (Eastern Standard Time)", "2/29/2024, 10:00:00\u202fPM",
  "February 29th, 2024", "29-Feb-24", "Order 12", "null", "0001-01-01 00:00:00", "1/1/2024 1:00 +999999:00", "1/1/2024 1:00 +400000:00",
];

const two = (low, high) => String(between(low, high)).padStart(random() < 0.95 ? 2 : 1, "0");
const year = () => pick(["2024", "2024", "1969", "0099", "0000", "24", "75", "+012024", "-000001", `${between(1, 9999)}`]);
const month = () => pick(["Jan", "feb", "March", "SEPT", "Dec.", "Mai", "Ju"]);
const fraction = () => pick(["", "", ".5", ".05", ".123", ".123456", ".0000000001", ".1234567891", ".", ",5"]);
const clock = () => `${two(0, 24)}:${two(0, 60)}${pick(["", `:${two(0, 60)}${fraction()}`])}`;
const offset = () => pick(["+", "-"]) + two(0, 24) + pick(["", "00", "30", ":00", ":45", ":60"]);
const zone = () => pick(["", "", "Z", "z", " UTC", " EST", " pdt", " CET", offset(), offset(), ` ${offset()}`, ` GMT${offset()}`]);

const date = () => pick([
  () => `${year()}-${two(0, 13)}-${two(0, 32)}`,
  () => `${year()}-${two(0, 13)}`,
  () => [two(1, 13), two(1, 32), year()].join(pick(["/", "-", ".", " "])),
  () => [year(), two(1, 12), two(1, 31)].join(pick(["/", "."])),
  () => `${pick(["", "Thu, ", "Thursday "])}${two(1, 32)} ${month()} ${year()}`,
  () => `${month()} ${two(1, 32)}${pick([", ", " ", "-"])}${year()}`,
])();

const iso = () => `${year()}-${two(1, 12)}-${two(1, 31)}T${clock()}${zone()}`;
const written = () => date() + pick(["", `${pick([" ", " ", "T", ", "])}${clock()}${pick(["", "", " AM", " pm", "pm"])}${zone()}`]);

const pieces = [
  "0", "1", "5", "12", "02", "31", "59", "99", "100", "2024", "002024", "-", "-", "+", ":", ":", ".", "/", ",", " ", " ", " ",
  "T", "Z", "gmt", "pm", "Feb", "x", "(", ")", "[", "é", "\n", "\u00a0", "\u2028", "\0",
];

function mistyped() {
  const text = pick([iso, written])();
  const at = between(0, text.length);
  return text.slice(0, at) + textOf(pieces, 2) + text.slice(at + between(0, 2));
}

export function run() {
  for (const text of known) print("known", () => [text, Date.parse(text), new Date(text)]);
  sample(500, () => [iso()], { iso: Date.parse });
  sample(1000, () => [written()], { written: (text) => new Date(text) });
  sample(1500, () => [mistyped()], { mistyped: Date.parse });
  sample(1500, () => [textOf(pieces, 8)], { pieces: Date.parse });
}
