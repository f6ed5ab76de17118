interface WeekInfo {
  firstDay: number;
  weekend: number[];
  minimalDays: number;
}

// The options that are keywords of a tag's Unicode extension, each with its key and its valid values.
const anyKeyword = /^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/i;
const keywordOptions: Record<string, [string, RegExp]> = {
  calendar: ["ca", anyKeyword],
  collation: ["co", anyKeyword],
  hourCycle: ["hc", /^h(11|12|23|24)$/],
  caseFirst: ["kf", /^(upper|lower|false)$/],
  numeric: ["kn", /^/],
  numberingSystem: ["nu", anyKeyword],
};

const unsupported = ["calendars", "collations", "hourCycles", "numberingSystems", "textInfo", "timeZones"];

type Options = Record<string, unknown>;

function option(options: Options, name: string, valid: RegExp): string | undefined {
  const value = options[name];
  if (value === undefined) return undefined;
  const text = name === "numeric" ? String(Boolean(value)) : `${value}`;
  if (!valid.test(text)) throw new RangeError(`Intl.Locale: the option ${name}: ${JSON.stringify(text)} is not valid`);
  return text;
}

/** Splits a canonical tag into its language, script, region and the rest. */
function split(tag: string): (string | undefined)[] {
  return tag.match(/^([a-z]+)(?:-([A-Z][a-z]{3}))?(?:-([A-Z]{2}|\d{3})\b)?(.*)$/)!.slice(1);
}

function withOptions(tag: string, options: Options): string {
  const [language, script, region, rest = ""] = split(tag);
  const base = [
    option(options, "language", /^([a-z]{2,3}|[a-z]{5,8})$/i) ?? language,
    option(options, "script", /^[a-z]{4}$/i) ?? script,
    option(options, "region", /^([a-z]{2}|\d{3})$/i) ?? region,
  ].filter(Boolean).join("-");
  let keywords = "";
  for (const [name, [key, valid]] of Object.entries(keywordOptions)) {
    const value = option(options, name, valid);
    if (value !== undefined) keywords += `-${key}-${value}`;
  }
  // The first value for a key counts, so the options go before the tag's own keywords.
  const [, before, attributes, after] = rest.match(/^(.*?)(?:-u((?:-\w{3,8})*)(?=-|$)|(?=-x-|$))(.*)$/)!;
  const extension = keywords || attributes !== undefined ? `-u${attributes ?? ""}${keywords}` : "";
  return Intl.getCanonicalLocales(base + before + extension + after)[0];
}

// Date libraries read a locale's week from this class, and without it use ISO weeks in silence.
export default function (native: { week(tag: string): WeekInfo }) {
  class Locale {
    #tag: string;

    constructor(tag: string | object, options?: Options) {
      if (typeof tag !== "string" && Object(tag) !== tag) throw new TypeError("Intl.Locale: the tag must be a string");
      [this.#tag] = Intl.getCanonicalLocales(String(tag));
      if (options !== undefined) this.#tag = withOptions(this.#tag, options);
    }

    get baseName(): string {
      return this.#tag.replace(/-.-.*/, "");
    }

    get language(): string | undefined {
      const [language] = split(this.#tag);
      return language === "und" ? undefined : language;
    }

    get script(): string | undefined {
      return split(this.#tag)[1];
    }

    get region(): string | undefined {
      return split(this.#tag)[2];
    }

    get calendar(): string | undefined {
      return this.#keyword("ca");
    }

    get caseFirst(): string | undefined {
      return this.#keyword("kf");
    }

    get collation(): string | undefined {
      return this.#keyword("co");
    }

    get hourCycle(): string | undefined {
      return this.#keyword("hc");
    }

    get numberingSystem(): string | undefined {
      return this.#keyword("nu");
    }

    get numeric(): boolean {
      return this.#keyword("kn") === "";
    }

    #keyword(key: string): string | undefined {
      const extension = this.#tag.replace(/-x-.*/, "").match(/-u((?:-\w{2,8})+)/)?.[1];
      return extension?.match(`-${key}\\b((?:-\\w{3,8})*)`)?.[1].slice(1);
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
  for (const name of unsupported) {
    const get = (): never => {
      throw new RangeError(`Intl.Locale: ${name} is not supported`);
    };
    Object.defineProperty(Locale.prototype, name, { get, configurable: true });
  }
  return { Locale };
}
