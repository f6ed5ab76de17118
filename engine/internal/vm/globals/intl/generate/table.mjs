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
