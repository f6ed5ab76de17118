type Name = "Collator" | "DateTimeFormat" | "NumberFormat";
type Methods = Record<string, (...args: unknown[]) => unknown>;

interface Native extends Record<Name, (locales: unknown, options: unknown) => Methods> {
  Locale(): unknown;
  canonicalLocales(locales: unknown): string[];
  supportedLocales(locales: unknown, options: unknown): string[];
}

export default function (native: Native) {
  const methods = Symbol("methods");
  type Instance = { [methods]: Methods };

  const hidden = (value: unknown) => ({ value, writable: true, configurable: true });

  /** Makes a constructor that, like the standard's, also works without new. */
  function service(name: Name, bound: string) {
    function Service(this: Instance, locales?: unknown, options?: unknown): Instance {
      const instance = new.target ? this : Object.create(Service.prototype);
      return Object.defineProperty(instance, methods, { value: native[name](locales, options) });
    }
    Object.defineProperties(Service.prototype, {
      [bound]: {
        get(this: Instance) {
          return this[methods][bound];
        },
        configurable: true,
      },
      resolvedOptions: hidden(function (this: Instance) {
        return this[methods].resolvedOptions();
      }),
      [Symbol.toStringTag]: { value: `Intl.${name}`, configurable: true },
    });
    if (bound === "format") {
      Object.defineProperty(Service.prototype, "formatToParts", hidden(function (this: Instance, value: unknown) {
        return this[methods].formatToParts(value);
      }));
    }
    return Object.defineProperties(Service, { name: { value: name }, supportedLocalesOf: hidden(native.supportedLocales) });
  }

  const Intl = Object.defineProperties({}, {
    Collator: hidden(service("Collator", "compare")),
    DateTimeFormat: hidden(service("DateTimeFormat", "format")),
    Locale: { get: () => native.Locale(), configurable: true },
    NumberFormat: hidden(service("NumberFormat", "format")),
    getCanonicalLocales: hidden(native.canonicalLocales),
    [Symbol.toStringTag]: { value: "Intl", configurable: true },
  });
  return { Intl };
}
