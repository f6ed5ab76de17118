export const locales = (
  "en en-US en-AU en-CA en-GB en-IE en-IN en-NZ en-SG de de-DE de-AT de-CH es es-ES es-MX fr fr-FR fr-CA it it-IT " +
  "ja ja-JP ko ko-KR nl nl-NL pl pl-PL pt pt-BR pt-PT sv sv-SE zh zh-CN zh-Hans zh-Hans-CN zh-TW zh-Hant zh-Hant-TW"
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
