export default function (): object {
  // The groups are copied, because the caller may change the array that it gets.
  let groups: (string | undefined)[] = [""];
  let index = 0;
  let input = "";
  const { exec } = RegExp.prototype;

  Object.assign(RegExp.prototype, {
    exec(this: RegExp, text: string): RegExpExecArray | null {
      const match = exec.call(this, text);
      if (match) {
        groups = match.slice();
        index = match.index;
        input = match.input;
      }
      return match;
    },
  });

  function define(names: string[], get: () => string): void {
    for (const name of names) Object.defineProperty(RegExp, name, { get, set() {}, configurable: true });
  }
  for (let group = 1; group <= 9; group++) define([`$${group}`], () => groups[group] ?? "");
  define(["input", "$_"], () => input);
  define(["lastMatch", "$&"], () => groups[0]!);
  define(["lastParen", "$+"], () => groups.slice(1).at(-1) ?? "");
  define(["leftContext", "$`"], () => input.slice(0, index));
  define(["rightContext", "$'"], () => input.slice(index + groups[0]!.length));
  return {};
}
