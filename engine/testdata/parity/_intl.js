// A sample with each kind of script, digits, calendar, plural rule and way to fall back.
export const locales = (
  "en en-US en-AU en-GB en-IN de-DE de-AT de-CH es es-MX es-419 fr fr-CA it ja ko nl-BE pl pt-BR pt-PT sv zh-CN zh-Hant zh-TW " +
  "ar ar-EG bn cs cy da fa fi he hi hu is lt ml my nb ru sr-Latn sw th tr uk vi de-US"
).split(" ");

// Gives a source of choices that are the same in every run.
export function chooser(seed) {
  const below = (limit) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * limit);
  const pick = (list) => list[below(list.length)];
  // Sets each option with the given chance in a hundred.
  const options = (all, chance) =>
    Object.fromEntries(Object.entries(all).filter(() => below(100) < chance).map(([name, values]) => [name, pick(values)]));
  return { below, pick, options };
}

// Gives cases from a function that makes a case's arguments, and one that runs it.
export function sampled(count, make, test) {
  return Object.fromEntries(Array.from({ length: count }, make).map((args) => [JSON.stringify(args), () => test(...args)]));
}
