import { answering, times } from "../_work.js";

const ENTRY = /^(?<address>[\d.]+) \[(?<time>[^\]]+)\] "(?<method>[A-Z]+) (?<path>\S+)" (?<status>\d{3}) (?<user>\p{L}+)$/gmu;

// Parses an access log, and masks what is personal in it.
export const run = answering((lines) => {
  const log = times(lines, (i) => `10.0.${i % 256}.7 [28/Mar/2027:08:00] "GET /café/${i}?to=a${i}@example.com" ${i % 9 ? 200 : 500} René`).join("\n");
  let failures = 0;
  for (const { groups } of log.matchAll(ENTRY)) {
    if (new RegExp(`^${groups.status[0]}\\d\\d$`).test("503")) failures++;
  }
  return [failures, log.replace(/[\w.+-]+@[\w-]+(?:\.\w+)+/g, (address) => address[0] + "…").length];
});
