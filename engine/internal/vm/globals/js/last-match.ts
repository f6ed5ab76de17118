interface Match {
  groups: (string | undefined)[];
  index: number;
  input: string;
}

export default function (): object {
  let last: Match = { groups: [""], index: 0, input: "" };
  const { exec } = RegExp.prototype;

  Object.assign(RegExp.prototype, {
    exec(this: RegExp, text: string): RegExpExecArray | null {
      const match = exec.call(this, text);
      if (match) last = { groups: [...match], index: match.index, input: match.input };
      return match;
    },
  });

  const define = (name: string, get: () => string) => Object.defineProperty(RegExp, name, { get, configurable: true });
  for (let group = 1; group <= 9; group++) define(`$${group}`, () => last.groups[group] ?? "");
  define("input", () => last.input);
  define("lastMatch", () => last.groups[0] ?? "");
  define("lastParen", () => last.groups.slice(1).at(-1) ?? "");
  define("leftContext", () => last.input.slice(0, last.index));
  define("rightContext", () => last.input.slice(last.index + RegExp.lastMatch.length));
  return {};
}
