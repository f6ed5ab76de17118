interface Item {
  toLocaleString(locales: unknown, options: unknown): string;
}

export default function () {
  /** The lists that are being joined. One that contains itself gives "" there. */
  const joining = new Set<object>();

  function join(list: ArrayLike<Item | null | undefined>, locales: unknown, options: unknown): string {
    if (joining.has(list)) return "";
    joining.add(list);
    try {
      const texts: string[] = [];
      for (let i = 0, length = list.length; i < length; i++) {
        const item = list[i];
        texts.push(item === undefined || item === null ? "" : `${item.toLocaleString(locales, options)}`);
      }
      return texts.join(",");
    } finally {
      joining.delete(list);
    }
  }

  /** The conversion that precedes Number(), which goja does not expose. It keeps a decimal class's string. */
  function toPrimitive(object: { [Symbol.toPrimitive]?: (hint: string) => unknown }): unknown {
    const convert = object[Symbol.toPrimitive];
    const value = convert ? convert.call(object, "number") : Date.prototype[Symbol.toPrimitive].call(object, "number");
    if (Object(value) === value) throw new TypeError("Cannot convert object to primitive value");
    return value;
  }

  return { join, toPrimitive };
}
