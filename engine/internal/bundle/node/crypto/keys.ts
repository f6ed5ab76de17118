import { checkFunction, fail, nativeCrypto, wrongType, type Handle } from "../host";
import { fromBytes, isBytes, toBytes, type Bytes, type Callback } from "./bytes";

type KeyType = "secret" | "public" | "private";

interface ExportOptions {
  format?: string;
  type?: string;
  cipher?: string;
  passphrase?: unknown;
}

/** What Go holds for each public or private key, and the bytes of each secret one. */
const materials = new WeakMap<KeyObject, any>();

function refuse(what: string, advice: string): never {
  return fail("Error", "ERR_CRYPTO_UNSUPPORTED_OPERATION", `${what} is not available in logic. ${advice}`);
}

export class KeyObject {
  #type: KeyType;

  constructor(type: KeyType, material: Handle | Uint8Array) {
    this.#type = type;
    materials.set(this, material);
  }

  static from(): never {
    return refuse("KeyObject.from", "Export the key with crypto.subtle.exportKey, and create a key from that.");
  }

  get type(): KeyType { return this.#type; }
  get [Symbol.toStringTag](): string { return "KeyObject"; }

  get symmetricKeySize(): number | undefined {
    return this.#type === "secret" ? materials.get(this).length : undefined;
  }

  get asymmetricKeyType(): string | undefined {
    return this.#type === "secret" ? undefined : nativeCrypto().describeKey(handleOf(this)).algorithm;
  }

  get asymmetricKeyDetails(): object | undefined {
    if (this.#type === "secret") return undefined;
    const { algorithm, bits, exponent, curve } = nativeCrypto().describeKey(handleOf(this));
    if (algorithm === "rsa") return { modulusLength: bits, publicExponent: BigInt(exponent) };
    return algorithm === "ec" ? { namedCurve: curve } : {};
  }

  export(options?: ExportOptions): any {
    if (this.#type === "secret") return exportSecret(materials.get(this), options?.format);
    if (typeof options !== "object" || options === null) wrongType("options", "of type object", options);
    if (options.cipher !== undefined || options.passphrase !== undefined) refuse("Encrypting a key", "Export it with no cipher or passphrase.");
    const data = nativeCrypto().exportKey(handleOf(this), `${options.format}`, `${options.type}`);
    if (options.format === "jwk") return JSON.parse(fromBytes(data, "utf8"));
    return fromBytes(data, options.format === "pem" ? "utf8" : undefined);
  }

  equals(other: KeyObject): boolean {
    if (!(other instanceof KeyObject)) wrongType("otherKeyObject", "an instance of KeyObject", other);
    if (this.#type !== other.#type) return false;
    const options = this.#type === "secret" ? {} : { format: "der", type: this.#type === "public" ? "spki" : "pkcs8" };
    const mine = this.export(options);
    const theirs = other.export(options);
    return mine.length === theirs.length && nativeCrypto().timingSafeEqual(mine, theirs);
  }
}

function exportSecret(bytes: Uint8Array, format = "buffer"): object {
  if (format === "jwk") return { kty: "oct", k: Buffer.from(bytes).toString("base64url") };
  if (format !== "buffer") fail("TypeError", "ERR_INVALID_ARG_VALUE", 'The format of a secret key must be "buffer" or "jwk"');
  return Buffer.from(bytes);
}

export function handleOf(key: KeyObject): Handle {
  return materials.get(key);
}

/** Reads any of the ways to give a key: as PEM, as a KeyObject, or as the `key` of an object with options. */
export function toKey(input: any, type: "public" | "private"): KeyObject {
  const isBare = typeof input !== "object" || input === null || isBytes(input) || input instanceof KeyObject;
  const { key, format = "pem", type: container, encoding } = isBare ? ({ key: input } as any) : input;
  if (key instanceof KeyObject) {
    if (key.type === type) return key;
    if (key.type === "private") return new KeyObject("public", nativeCrypto().publicKey(handleOf(key)));
    fail("TypeError", "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${key.type}, expected ${type}.`);
  }
  if (format === "jwk" && typeof key !== "object") wrongType("key.key", "of type object", key);
  const data = toBytes("key", format === "jwk" ? JSON.stringify(key) : key, encoding);
  return new KeyObject(type, nativeCrypto().parseKey(data, `${format}`, `${container}`, type === "private"));
}

export function createSecretKey(key: string | Bytes, encoding?: string): KeyObject {
  return new KeyObject("secret", new Uint8Array(toBytes("key", key, encoding)));
}

export function createPublicKey(key: unknown): KeyObject {
  if (key instanceof KeyObject && key.type === "public") {
    fail("TypeError", "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", "Invalid key object type public, expected private.");
  }
  return toKey(key, "public");
}

export function createPrivateKey(key: unknown): KeyObject {
  if (key instanceof KeyObject) wrongType("key", "a string, bytes or an object with a key", key);
  return toKey(key, "private");
}

interface PairOptions {
  modulusLength?: number;
  publicExponent?: number;
  namedCurve?: string;
  publicKeyEncoding?: ExportOptions;
  privateKeyEncoding?: ExportOptions;
}

export function generateKeyPairSync(algorithm: string, options: PairOptions = {}): { publicKey: unknown; privateKey: unknown } {
  const { modulusLength = 0, publicExponent = 65537, namedCurve = "", publicKeyEncoding, privateKeyEncoding } = options;
  if (publicExponent !== 65537) refuse("A publicExponent other than 65537", "Leave it out.");
  const privateKey = new KeyObject("private", nativeCrypto().generateKey(algorithm, modulusLength, namedCurve));
  const publicKey = toKey(privateKey, "public");
  return {
    publicKey: publicKeyEncoding ? publicKey.export(publicKeyEncoding) : publicKey,
    privateKey: privateKeyEncoding ? privateKey.export(privateKeyEncoding) : privateKey,
  };
}

export const generateKeyPair = /* @__PURE__ */ (() => {
  function generateKeyPair(algorithm: string, options: PairOptions | Callback, callback?: Callback): void {
    if (typeof options === "function") return generateKeyPair(algorithm, {}, options);
    checkFunction("callback", callback);
    const { publicKey, privateKey } = generateKeyPairSync(algorithm, options);
    setImmediate(callback!, null, publicKey, privateKey);
  }
  // util.promisify would otherwise give the public key alone.
  const promised = async (algorithm: string, options?: PairOptions): Promise<object> => generateKeyPairSync(algorithm, options);
  return Object.defineProperty(generateKeyPair, Symbol.for("nodejs.util.promisify.custom"), { value: promised });
})();
