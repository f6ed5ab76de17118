interface WeekInfo {
  firstDay: number;
  weekend: number[];
  minimalDays: number;
}

// Date libraries read a locale's week from this class, and without it use ISO weeks in silence.
export default function (native: { week(tag: string): WeekInfo }) {
  class Locale {
    #tag: string;

    constructor(tag: string | Locale, options?: object) {
      if (typeof tag !== "string" && !(tag instanceof Locale)) throw new TypeError("Intl.Locale: the tag must be a string");
      const [option] = Object.entries(options ?? {}).find(([, value]) => value !== undefined) ?? [];
      if (option !== undefined) throw new RangeError(`Intl.Locale: the option ${option} is not supported`);
      [this.#tag] = Intl.getCanonicalLocales(String(tag));
    }

    get baseName(): string {
      return this.#tag.replace(/-.-.*/, "");
    }

    get language(): string {
      return this.#tag.split("-")[0];
    }

    get script(): string | undefined {
      return this.baseName.match(/-([A-Z][a-z]{3})\b/)?.[1];
    }

    get region(): string | undefined {
      return this.baseName.match(/-([A-Z]{2}|\d{3})\b/)?.[1];
    }

    get weekInfo(): WeekInfo {
      return native.week(this.#tag);
    }

    getWeekInfo(): WeekInfo {
      return this.weekInfo;
    }

    toString(): string {
      return this.#tag;
    }

    get [Symbol.toStringTag](): string {
      return "Intl.Locale";
    }
  }
  return { Locale };
}
