const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => String.fromCodePoint(first + i));

// Hangul syllables sort as their letters do, so they are left out.
const characters = range(0, 0x1ffff).filter((char) => !/[\p{Cn}\p{Cs}\uac00-\ud7a3]/u.test(char));

// The pairs that may sort otherwise than their characters: a Thai or Lao vowel that is written
// before its consonant, a kana before a length or iteration mark, and Catalan's middle dot.
const pairs = [
  [range(0xe40, 0xe44), range(0xe01, 0xe2e)],
  [range(0xec0, 0xec4), range(0xe81, 0xeae)],
  [[...range(0x3041, 0x3096), ...range(0x30a1, 0x30fa), ...range(0xff66, 0xff9d)], [..."ーｰゝゞヽヾ"]],
  [[..."lL"], ["·"]],
].flatMap(([firsts, seconds]) => firsts.flatMap((first) => seconds.map((second) => first + second)));

// In Chinese these words sort by another reading of their first character, at a place of their own.
const words = ["重庆", "沈阳", "藏文"];

/** Gives the letters that sort as the text does, or undefined if there are none. */
function spell(text, letters, compare) {
  let spelling = "";
  while (compare(spelling, text) !== 0) {
    let [low, high] = [-1, letters.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (compare(spelling + letters[middle], text) <= 0) low = middle;
      else high = middle;
    }
    if (low < 0 || spelling.length > 40) return undefined;
    spelling += letters[low];
  }
  return spelling;
}

/** Gives a locale's letters in order, and the spelling in those letters of every other character. */
function observe(locale) {
  const { compare } = new Intl.Collator(locale, { sensitivity: "base" });
  const letters = [];
  const others = [];
  for (const char of characters.toSorted(compare)) {
    // U+FFFF sorts last, so this asks whether the character starts with the previous letter.
    const isLetter = compare(char, letters.length > 0 ? `${letters.at(-1)}\uffff` : "") > 0;
    (isLetter ? letters : others).push(char);
  }
  const spellings = new Map(others.map((char) => [char, spell(char, letters, compare)]));
  for (const pair of pairs) {
    const spelling = spell(pair, letters, compare);
    if (spelling !== [...pair].map((char) => spellings.get(char) ?? char).join("")) spellings.set(pair, spelling);
  }
  for (const word of words.filter((text) => !spell(text, letters, compare))) {
    spellings.set(word, letters.findLast((letter) => compare(letter, word) < 0) + letters.at(-1) + word[1]);
  }
  return { letters, spellings };
}

/** Gives each run of consecutive numbers as its distance from the end of the last, and its length. */
function runs(numbers) {
  const encoded = [];
  let next;
  for (const number of numbers) {
    if (number === next) encoded[encoded.length - 1]++;
    else encoded.push(number - (next ?? 0), 1);
    next = number + 1;
  }
  return encoded;
}

/** Gives the root's alphabet, and those that differ as changes to it, in the form of ../alphabet.go. */
export function alphabetData(locales) {
  const root = observe("en");
  const positions = new Map(root.letters.map((letter, i) => [letter, i]));
  const encode = ({ letters, spellings }, base) => ({
    runs: runs(letters.map((letter) => (base && positions.get(letter)) ?? (base ? root.letters.length : 0) + letter.codePointAt(0))),
    spellings: Object.fromEntries([...spellings].filter(([text, spelling]) => spelling !== base?.spellings.get(text))),
  });
  const changes = locales.map((locale) => [locale, encode(observe(locale), root)]);
  const unchanged = JSON.stringify(encode(root, root));
  return { root: encode(root), ...Object.fromEntries(changes.filter(([, change]) => JSON.stringify(change) !== unchanged)) };
}
