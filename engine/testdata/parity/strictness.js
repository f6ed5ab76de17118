import { cases } from "./_cases.js";
import sloppy from "./_sloppy.cjs";

function receiver() {
  return typeof this;
}

export const run = cases({
  "arguments in CommonJS": () => sloppy.aliased(1),
  "this in CommonJS": () => [sloppy.receiver.call(undefined), sloppy.receiver.call(1), sloppy.strictInside.call(1)],
  "a frozen object in CommonJS": sloppy.frozen,
  "an undeclared variable in CommonJS": sloppy.undeclared,
  "a function in a block in CommonJS": sloppy.inBlock,
  "strict CommonJS": sloppy.strict,
  "this in a module": () => receiver(),
  "a frozen object in a module": () => (Object.freeze({ a: 1 }).a = 2),
  "import.meta": () => [
    new URL(import.meta.url).protocol,
    import.meta.url.endsWith("/strictness.js"),
    new URL("./a.json", import.meta.url).href.endsWith("/a.json"),
    import.meta.filename.startsWith(import.meta.dirname),
  ],
});
