type Bytes = ArrayBuffer | ArrayBufferView;
type Algorithm = string | { name: string };
/** A key as Go holds it. Logic must never see one, or it could read a key that is not extractable. */
type Handle = object;

interface Description {
  type: string;
  extractable: boolean;
  algorithm: object;
  usages: string[];
}

interface Native {
  describe(key: Handle): Description;
  digest(algorithm: Algorithm, data: Bytes): ArrayBuffer;
  generateKey(algorithm: Algorithm, extractable: boolean, usages: string[]): [secretOrPrivate: Handle, public_?: Handle];
  importKey(format: string, data: Bytes | object, algorithm: Algorithm, extractable: boolean, usages: string[]): Handle;
  exportKey(format: string, key: Handle): ArrayBuffer | object;
  sign(algorithm: Algorithm, key: Handle, data: Bytes): ArrayBuffer;
  verify(algorithm: Algorithm, key: Handle, signature: Bytes, data: Bytes): boolean;
  encrypt(algorithm: Algorithm, key: Handle, data: Bytes): ArrayBuffer;
  decrypt(algorithm: Algorithm, key: Handle, data: Bytes): ArrayBuffer;
}

export default function (native: Native) {
  const permit = {};
  let handleOf: (key: unknown) => Handle;

  class CryptoKey {
    #handle: Handle;
    #description: Description;

    static {
      handleOf = (key) => {
        if (key instanceof CryptoKey) return key.#handle;
        throw new TypeError("crypto.subtle: the key must be a CryptoKey, as from await crypto.subtle.importKey(…)");
      };
    }

    constructor(token: object, handle: Handle) {
      if (token !== permit) throw new TypeError("Illegal constructor");
      this.#handle = handle;
      this.#description = native.describe(handle);
    }

    get type(): string {
      return this.#description.type;
    }

    get extractable(): boolean {
      return this.#description.extractable;
    }

    get algorithm(): object {
      return this.#description.algorithm;
    }

    get usages(): string[] {
      return this.#description.usages;
    }

    get [Symbol.toStringTag](): string {
      return "CryptoKey";
    }
  }

  const subtle: Record<string | symbol, unknown> = {
    async digest(algorithm: Algorithm, data: Bytes) {
      return native.digest(algorithm, data);
    },
    async generateKey(algorithm: Algorithm, extractable: boolean, usages: Iterable<string>) {
      const keys = native.generateKey(algorithm, extractable, [...usages]);
      const key = new CryptoKey(permit, keys[0]);
      return keys[1] ? { publicKey: new CryptoKey(permit, keys[1]), privateKey: key } : key;
    },
    async importKey(format: string, data: Bytes | object, algorithm: Algorithm, extractable: boolean, usages: Iterable<string>) {
      return new CryptoKey(permit, native.importKey(format, data, algorithm, extractable, [...usages]));
    },
    async exportKey(format: string, key: CryptoKey) {
      return native.exportKey(format, handleOf(key));
    },
    async sign(algorithm: Algorithm, key: CryptoKey, data: Bytes) {
      return native.sign(algorithm, handleOf(key), data);
    },
    async verify(algorithm: Algorithm, key: CryptoKey, signature: Bytes, data: Bytes) {
      return native.verify(algorithm, handleOf(key), signature, data);
    },
    async encrypt(algorithm: Algorithm, key: CryptoKey, data: Bytes) {
      return native.encrypt(algorithm, handleOf(key), data);
    },
    async decrypt(algorithm: Algorithm, key: CryptoKey, data: Bytes) {
      return native.decrypt(algorithm, handleOf(key), data);
    },
    [Symbol.toStringTag]: "SubtleCrypto",
  };
  for (const method of ["deriveBits", "deriveKey", "wrapKey", "unwrapKey"]) {
    subtle[method] = async () => {
      throw new DOMException(`crypto.subtle.${method} is not supported`, "NotSupportedError");
    };
  }
  return { CryptoKey, subtle };
}
