// No global leads to the prototype that all generators share.
export default function (): { prototype: Generator } {
  return Object.getPrototypeOf(function* () {});
}
