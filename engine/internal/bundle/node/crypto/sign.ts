import { fail, nativeCrypto, wrongType } from "../host";
import { deliver, fromBytes, toBytes, view, type Bytes, type Callback } from "./bytes";
import { handleOf, toKey } from "./keys";

export const constants = {
  RSA_PKCS1_PADDING: 1,
  RSA_NO_PADDING: 3,
  RSA_PKCS1_OAEP_PADDING: 4,
  RSA_PKCS1_PSS_PADDING: 6,
  RSA_PSS_SALTLEN_DIGEST: -1,
  RSA_PSS_SALTLEN_MAX_SIGN: -2,
  RSA_PSS_SALTLEN_AUTO: -2,
};

/** Reads the options that may stand beside a key. */
function signingOptions(algorithm: unknown, key: any): object {
  const { padding = constants.RSA_PKCS1_PADDING, saltLength = constants.RSA_PSS_SALTLEN_AUTO, dsaEncoding = "der" } = key;
  const hash = algorithm ?? "";
  if (typeof hash !== "string") wrongType("algorithm", "of type string", algorithm);
  if (!Number.isInteger(padding) || !Number.isInteger(saltLength)) fail("TypeError", "ERR_INVALID_ARG_VALUE", "padding and saltLength must be integers");
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") fail("TypeError", "ERR_INVALID_ARG_VALUE", 'dsaEncoding must be "der" or "ieee-p1363"');
  return { hash, padding, saltLength, fixedWidth: dsaEncoding === "ieee-p1363" };
}

export function sign(algorithm: string | null, data: string | Bytes, key: unknown, callback?: Callback): Buffer | undefined {
  if (!key) fail("Error", "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  const signature = nativeCrypto().sign(handleOf(toKey(key, "private")), toBytes("data", data), signingOptions(algorithm, key));
  return deliver(fromBytes(signature), callback);
}

export function verify(algorithm: string | null, data: string | Bytes, key: unknown, signature: Bytes, callback?: Callback): boolean | undefined {
  const handle = handleOf(toKey(key, "public"));
  return deliver(nativeCrypto().verify(handle, toBytes("data", data), signingOptions(algorithm, key), view("signature", signature)), callback);
}

/** Collects the message for a Sign or a Verify. */
class Message {
  #chunks: Uint8Array[] = [];

  constructor(protected algorithm: string) {
    if (typeof algorithm !== "string") wrongType("algorithm", "of type string", algorithm);
    nativeCrypto().newHash(algorithm, new Uint8Array()); // refuses an unknown name with the right error
  }

  update(data: string | Bytes, encoding?: string): this {
    this.#chunks.push(new Uint8Array(toBytes("data", data, encoding)));
    return this;
  }

  write(data: string | Bytes, encoding?: string): boolean {
    this.update(data, encoding);
    return true;
  }

  end(data?: string | Bytes, encoding?: string): this {
    return data === undefined ? this : this.update(data, encoding);
  }

  protected whole(): Buffer {
    return Buffer.concat(this.#chunks);
  }
}

export class Sign extends Message {
  sign(key: unknown, encoding?: string): Buffer | string {
    return fromBytes(sign(this.algorithm, this.whole(), key)!, encoding);
  }
}

export class Verify extends Message {
  verify(key: unknown, signature: string | Bytes, encoding?: string): boolean {
    return verify(this.algorithm, this.whole(), key, toBytes("signature", signature, encoding))!;
  }
}

export function createSign(algorithm: string): Sign {
  return new Sign(algorithm);
}

export function createVerify(algorithm: string): Verify {
  return new Verify(algorithm);
}
