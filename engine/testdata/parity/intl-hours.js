// With hour12: false, ICU pads the hour in some locales of 12 hours, and not in their neighbours.
const locales = "en ff-GH ff-GM ff-LR ff-SL ff-Latn-GH ku-IQ ku-Latn-IQ zh-Hans-HK zh-HK zh-MY zh-SG".split(" ");
const others = [{}, { hour: "2-digit" }, { minute: "2-digit" }, { second: "numeric" }, { weekday: "short" }, { day: "numeric" }, { timeZoneName: "short" }];

export function run() {
  const time = new Date("2024-02-29T04:05:06Z");
  for (const locale of locales) {
    const show = (other) => time.toLocaleString(locale, { hour: "numeric", minute: "numeric", hour12: false, timeZone: "UTC", ...other });
    console.log(`${locale}: ${others.map(show).join(" | ")}`);
  }
}
