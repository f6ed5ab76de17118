type Value = string | File;
type Entry = [name: string, value: Value];

interface Native {
  wellFormed(text: string): string;
}

export default function (native: Native) {
  const text = (value: unknown): string => native.wellFormed(`${value}`);

  function toEntry(args: unknown[]): Entry {
    if (args.length < 2) throw new TypeError("FormData: a name and a value must be given");
    const [name, value, fileName] = args;
    if (typeof value !== "object" || !(value instanceof Blob)) {
      if (fileName !== undefined) throw new TypeError("FormData: only a Blob can have a file name");
      return [text(name), text(value)];
    }
    if (value instanceof File && fileName === undefined) return [text(name), value];
    return [text(name), new File([value], fileName === undefined ? "blob" : `${fileName}`, value)];
  }

  function named(name: unknown): (entry: Entry) => boolean {
    const wanted = text(name);
    return (entry) => entry[0] === wanted;
  }

  class FormData {
    #entries: Entry[] = [];

    constructor(form?: never) {
      if (form !== undefined) throw new TypeError("FormData takes no argument: add its fields with append()");
    }

    get [Symbol.toStringTag](): string { return "FormData"; }

    append(...args: unknown[]): void {
      this.#entries.push(toEntry(args));
    }

    set(...args: unknown[]): void {
      const entry = toEntry(args);
      const first = this.#entries.findIndex(named(entry[0]));
      if (first >= 0) this.#entries = this.#entries.filter((other, index) => index === first || other[0] !== entry[0]);
      this.#entries[first >= 0 ? first : this.#entries.length] = entry;
    }

    delete(name: string): void {
      const matches = named(name);
      this.#entries = this.#entries.filter((entry) => !matches(entry));
    }

    get(name: string): Value | null {
      return this.#entries.find(named(name))?.[1] ?? null;
    }

    getAll(name: string): Value[] {
      return this.#entries.filter(named(name)).map((entry) => entry[1]);
    }

    has(name: string): boolean {
      return this.#entries.some(named(name));
    }

    forEach(callback: (value: Value, name: string, form: this) => void, self?: unknown): void {
      if (typeof callback !== "function") throw new TypeError("FormData.forEach: the callback must be a function");
      for (const [name, value] of this.entries()) callback.call(self, value, name, this);
    }

    *entries(): Generator<Entry> {
      for (let i = 0; i < this.#entries.length; i++) yield [this.#entries[i][0], this.#entries[i][1]];
    }

    *keys(): Generator<string> {
      for (const entry of this.entries()) yield entry[0];
    }

    *values(): Generator<Value> {
      for (const entry of this.entries()) yield entry[1];
    }

    [Symbol.iterator](): Generator<Entry> {
      return this.entries();
    }
  }

  return { FormData };
}
