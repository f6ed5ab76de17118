interface Part {
  type: string;
  value: string;
}

type Make<Methods> = (locales: unknown, options: unknown) => Methods & { resolvedOptions(): object };

interface Native {
  ListFormat: Make<{ separator(item: string, index: number, length: number): string }>;
  PluralRules: Make<{ select(value: unknown): string }>;
  RelativeTimeFormat: Make<{ format(value: unknown, unit: unknown): string; formatToParts(value: unknown, unit: unknown): Part[] }>;
  supportedLocales(name: string, locales: unknown, options: unknown): string[];
}

export default function (native: Native) {
  class ListFormat {
    #methods: ReturnType<Native["ListFormat"]>;

    constructor(locales?: unknown, options?: unknown) {
      if (options !== undefined && Object(options) !== options) throw new TypeError("Intl.ListFormat: the options must be an object");
      this.#methods = native.ListFormat(locales, options);
    }

    format(list?: Iterable<unknown>): string {
      return this.#parts(list).map((part) => part.value).join("");
    }

    formatToParts(list?: Iterable<unknown>): Part[] {
      return this.#parts(list);
    }

    resolvedOptions(): object {
      return this.#methods.resolvedOptions();
    }

    #parts(list: Iterable<unknown> = []): Part[] {
      const items: string[] = [];
      for (const item of list) {
        if (typeof item !== "string") throw new TypeError("Intl.ListFormat: each item must be a string");
        items.push(item);
      }
      const parts: Part[] = [];
      // The empty item at the end brings any words that close the list.
      [...items, ""].forEach((item, index) => {
        const separator = this.#methods.separator(item, index, items.length);
        const last = parts.at(-1);
        if (last?.type === "literal") last.value += separator; // the item between them was empty
        else if (separator) parts.push({ type: "literal", value: separator });
        if (item) parts.push({ type: "element", value: item });
      });
      return parts;
    }
  }

  class PluralRules {
    #methods: ReturnType<Native["PluralRules"]>;

    constructor(locales?: unknown, options?: unknown) {
      this.#methods = native.PluralRules(locales, options);
    }

    select(value: unknown): string {
      return this.#methods.select(value);
    }

    resolvedOptions(): object {
      return this.#methods.resolvedOptions();
    }
  }

  class RelativeTimeFormat {
    #methods: ReturnType<Native["RelativeTimeFormat"]>;

    constructor(locales?: unknown, options?: unknown) {
      this.#methods = native.RelativeTimeFormat(locales, options);
    }

    format(value: unknown, unit: unknown): string {
      return this.#methods.format(value, unit);
    }

    formatToParts(value: unknown, unit: unknown): Part[] {
      return this.#methods.formatToParts(value, unit);
    }

    resolvedOptions(): object {
      return this.#methods.resolvedOptions();
    }
  }

  const classes = { ListFormat, PluralRules, RelativeTimeFormat };
  for (const [name, Class] of Object.entries(classes)) {
    const supportedLocalesOf = (locales: unknown, options?: unknown): string[] => native.supportedLocales(name, locales, options);
    Object.defineProperty(Class, "supportedLocalesOf", { value: supportedLocalesOf, writable: true, configurable: true });
    Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
  }
  return classes;
}
