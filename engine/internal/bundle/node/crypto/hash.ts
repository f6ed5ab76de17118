import { fail, nativeCrypto, wrongType, type Handle } from "../host";
import { fromBytes, toBytes, view, type Bytes } from "./bytes";
import { KeyObject } from "./keys";

function newHash(algorithm: unknown, key?: Uint8Array): Handle {
  if (typeof algorithm !== "string") wrongType("algorithm", "of type string", algorithm);
  return nativeCrypto().newHash(algorithm, key);
}

function unfinished(state: Handle | null): Handle {
  return state ?? fail("Error", "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
}

export class Hash {
  #state: Handle | null;

  constructor(algorithm: string | Hash) {
    this.#state = algorithm instanceof Hash ? nativeCrypto().copyHash(unfinished(algorithm.#state)) : newHash(algorithm);
  }

  update(data: string | Bytes, encoding?: string): this {
    nativeCrypto().update(unfinished(this.#state), toBytes("data", data, encoding));
    return this;
  }

  copy(): Hash {
    return new Hash(this);
  }

  digest(encoding?: string): Buffer | string {
    const digest = nativeCrypto().digest(unfinished(this.#state));
    this.#state = null;
    return fromBytes(digest, encoding);
  }
}

export class Hmac {
  #state: Handle | null;

  constructor(algorithm: string, key: string | Bytes | KeyObject, options?: { encoding?: string }) {
    if (key instanceof KeyObject && key.type !== "secret") {
      fail("TypeError", "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${key.type}, expected secret.`);
    }
    this.#state = newHash(algorithm, key instanceof KeyObject ? key.export() : toBytes("key", key, options?.encoding));
  }

  update(data: string | Bytes, encoding?: string): this {
    nativeCrypto().update(unfinished(this.#state), toBytes("data", data, encoding));
    return this;
  }

  /** As in Node.js, a second digest is empty. */
  digest(encoding?: string): Buffer | string {
    const digest = this.#state ? nativeCrypto().digest(this.#state) : new Uint8Array();
    this.#state = null;
    return fromBytes(digest, encoding);
  }
}

export function createHash(algorithm: string): Hash {
  return new Hash(algorithm);
}

export function createHmac(algorithm: string, key: string | Bytes | KeyObject, options?: { encoding?: string }): Hmac {
  return new Hmac(algorithm, key, options);
}

export function hash(algorithm: string, data: string | Bytes, encoding = "hex"): Buffer | string {
  return new Hash(algorithm).update(data).digest(encoding);
}

export function getHashes(): string[] {
  return nativeCrypto().hashNames();
}

export function timingSafeEqual(first: Bytes, second: Bytes): boolean {
  const a = view("buf1", first);
  const b = view("buf2", second);
  if (a.length !== b.length) fail("RangeError", "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  return nativeCrypto().timingSafeEqual(a, b);
}
