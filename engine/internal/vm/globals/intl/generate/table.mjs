/** A list without duplicates. */
export class Table {
  values = [];
  #indexes = new Map();

  /** Gives the index of a value, which it adds if need be. */
  add(value) {
    const key = JSON.stringify(value);
    if (!this.#indexes.has(key)) this.#indexes.set(key, this.values.push(value) - 1);
    return this.#indexes.get(key);
  }
}

/** Gives an object with a value for each key. */
export const record = (keys, valueOf) => Object.fromEntries(keys.map((key) => [key, valueOf(key)]));

/** Gives a function that makes a value only once for each key. */
export function memo() {
  const values = new Map();
  return (key, make) => {
    if (!values.has(key)) values.set(key, make());
    return values.get(key);
  };
}
