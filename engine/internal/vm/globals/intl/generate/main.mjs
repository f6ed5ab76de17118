// Writes ../data by observing the Intl of the Node.js that runs it. Recording the outcome of ICU's
// pattern matching for each set of options spares the Go code from imitating that matching.
//
// Usage: node main.mjs [PACK...]. It needs Linux, cc and tzdata, and takes some minutes.
// To try a change on a few languages, set LANGUAGES=en,th.
import { Pack } from "./pack.mjs";

const packs = {
  tags: async () => (await import("./tags.mjs")).packTags,
  numbers: async () => (await import("./numbers.mjs")).packNumbers,
  phrases: async () => (await import("./phrases.mjs")).packPhrases,
  collations: async () => (await import("./collations.mjs")).packCollations,
  dates: async () => (await import("./dates.mjs")).packDates,
  indian: async () => (await import("./dates.mjs")).packIndianCalendar,
  zones: async () => (await import("./zones.mjs")).packZones,
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(packs)) {
  const pack = new Pack();
  const fill = await packs[name]();
  fill(pack);
  pack.write(name);
}
