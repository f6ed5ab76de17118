type Holder = Record<string, unknown>;
type Reviver = (this: Holder, key: string, value: unknown) => unknown;

export default function () {
  function walk(holder: Holder, key: string, reviver: Reviver): unknown {
    const value = holder[key];
    if (typeof value === "object" && value !== null) {
      const keys = Array.isArray(value) ? Array.from(value.keys(), String) : Object.keys(value);
      for (const inner of keys) {
        const revived = walk(value as Holder, inner, reviver);
        if (revived === undefined) Reflect.deleteProperty(value, inner);
        else Reflect.defineProperty(value, inner, { value: revived, writable: true, enumerable: true, configurable: true });
      }
    }
    return reviver.call(holder, key, value);
  }

  return { revive: (value: unknown, reviver: Reviver): unknown => walk({ "": value }, "", reviver) };
}
