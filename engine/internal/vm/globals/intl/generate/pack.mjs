import { writeFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";

/** A file of JSON documents, each compressed by itself, in the form that ../data.go reads. */
export class Pack {
  #chunks = [];
  #size = 4; // the file starts with the position of its index
  #index = {};
  #entries = new Map();
  #firsts = new Map();

  /** Adds a document. The first of a family is the dictionary that the others are compressed with. */
  add(name, value, family = name) {
    const text = JSON.stringify(value);
    if (!this.#entries.has(text)) {
      const first = this.#firsts.get(family);
      this.#entries.set(text, first ? [this.#size, first.position] : [this.#size]);
      if (!first) this.#firsts.set(family, { position: this.#size, dictionary: Buffer.from(text) });
      this.#append(text, first?.dictionary);
    }
    this.#index[name] = this.#entries.get(text);
  }

  #append(text, dictionary) {
    const chunk = deflateRawSync(text, { level: 9, memLevel: 9, dictionary });
    this.#chunks.push(chunk);
    this.#size += chunk.length;
  }

  write(name) {
    const header = Buffer.alloc(4);
    header.writeUInt32BE(this.#size);
    this.#append(JSON.stringify(this.#index));
    writeFileSync(new URL(`../data/${name}.pack`, import.meta.url), Buffer.concat([header, ...this.#chunks]));
  }
}
