type Source = Partial<AsyncIterable<unknown> & Iterable<unknown> & ArrayLike<unknown>>;
type Mapper = (value: unknown, index: number) => unknown;

export default function () {
  async function fromAsync(this: unknown, source: Source, ...[map, thisArg]: [Mapper?, unknown?]): Promise<unknown[]> {
    if (map !== undefined && typeof map !== "function") throw new TypeError("Array.fromAsync: the mapper must be a function");
    const isIterable = (source[Symbol.asyncIterator] ?? source[Symbol.iterator]) != null;
    const values = isIterable ? source : Array.prototype.values.call(source);

    const result: unknown[] = typeof this === "function" ? new (this as ArrayConstructor)() : [];
    let index = 0;
    for await (const value of values as AsyncIterable<unknown>) {
      result[index] = map ? await map.call(thisArg, value, index) : value;
      index++;
    }
    result.length = index;
    return result;
  }
  return { fromAsync };
}
