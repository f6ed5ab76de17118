import { cases } from "./_cases.js";
import { keys } from "./_keys.js";

const { subtle } = crypto;
const hashes = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
const curves = ["P-256", "P-384", "P-521"];
const message = Buffer.from("message");
const hex = (data) => Buffer.from(data).toString("hex");
const counting = (length) => Uint8Array.from({ length }, (_, i) => i);
const stored = (name, part) => Buffer.from(keys[name][part], "base64");
const sorted = (object) => Object.entries(object).sort();
const describe = (key) => [`${key}`, key instanceof CryptoKey, key.type, key.extractable, key.usages, sorted(key.algorithm), JSON.stringify(key)];

const hmac = { name: "HMAC", hash: "SHA-256" };
const pkcs1 = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" };
const pss = { name: "RSA-PSS", hash: "SHA-256", saltLength: 32 };
const ecdsa = (namedCurve) => ({ name: "ECDSA", hash: "SHA-256", namedCurve });
const pairs = [["RSA", pss], ...curves.map((curve) => [curve, ecdsa(curve)])];

const hmacKey = (usages = ["sign", "verify"], algorithm = hmac) => subtle.importKey("raw", counting(20), algorithm, true, usages);
const aesKey = (size = 32) => subtle.importKey("raw", counting(size), "AES-GCM", true, ["encrypt", "decrypt"]);
const privateKey = (name, algorithm) => subtle.importKey("pkcs8", stored(name, "pkcs8"), algorithm, true, ["sign"]);
const publicKey = (name, algorithm) => subtle.importKey("spki", stored(name, "spki"), algorithm, true, ["verify"]);

// Gives what the call resolves to, or its error's name, for each of the inputs.
const each = (inputs, call) => Promise.all(inputs.map(async (input) => {
  try {
    return await call(input);
  } catch (error) {
    return error.name;
  }
}));

export const run = cases({
  randomUUID: () => [/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.randomUUID() === crypto.randomUUID()],
  getRandomValues: () => each([Uint8Array, Uint8ClampedArray, Int16Array, Uint32Array, BigInt64Array, Float32Array, Float64Array, ArrayBuffer], (Type) => {
    const array = new Type(32);
    return crypto.getRandomValues(array) === array && array.some(Boolean);
  }),
  "getRandomValues fills only the view": () => {
    const whole = Buffer.alloc(40);
    crypto.getRandomValues(whole.subarray(4, 36));
    return [whole.readUInt32BE(0), whole.readUInt32BE(36), whole.some(Boolean)];
  },
  "getRandomValues has a quota": () => each([0, 65536, 65537], (size) => crypto.getRandomValues(new Uint8Array(size)).length),
  objects: () => [`${crypto}`, `${subtle}`, crypto.subtle === subtle],
  "CryptoKey cannot be constructed": () => new CryptoKey(),

  digest: () => each([...hashes, "sha-256", { name: "SHA-1" }, "MD5", "SHA256", "HMAC", {}], async (hash) => hex(await subtle.digest(hash, message))),
  "digest inputs": () => each([new ArrayBuffer(0), counting(4).subarray(1), new DataView(counting(4).buffer, 1), new Uint16Array([1]), "text", [1], undefined],
    async (data) => hex(await subtle.digest("SHA-1", data))),
  "failure is a rejection": () => subtle.digest("MD5", message).catch((error) => error instanceof DOMException),

  HMAC: () => each(hashes, async (hash) => {
    const key = await hmacKey(undefined, { name: "hmac", hash: { name: hash } });
    const signature = await subtle.sign("HMAC", key, message);
    const verified = await each([signature, signature.slice(1), new ArrayBuffer(0)], (given) => subtle.verify("HMAC", key, given, message));
    return [describe(key), hex(signature), verified, sorted(await subtle.exportKey("jwk", key))];
  }),
  "a key does not share memory": async () => {
    const bytes = counting(16);
    const key = await subtle.importKey("raw", bytes, hmac, true, ["sign"]);
    bytes.fill(0);
    new Uint8Array(await subtle.exportKey("raw", key)).fill(0);
    return hex(await subtle.exportKey("raw", key));
  },
  "generate secrets": () => each([hmac, { ...hmac, hash: "SHA-512" }, { ...hmac, length: 128 }, { ...hmac, length: 0 }, { name: "HMAC" }],
    async (algorithm) => (await subtle.exportKey("raw", await subtle.generateKey(algorithm, true, ["sign"]))).byteLength),
  "generate AES keys": () => each([128, 192, 256, 100, undefined], async (length) => describe(await subtle.generateKey({ name: "AES-GCM", length }, false, ["encrypt"]))),
  usages: () => each([[], ["encrypt"], ["fly"], new Set(["verify"]), "sign", null], async (usages) => (await hmacKey(usages)).usages),
  "bad secrets": () => each([["raw", counting(0), hmac], ["raw", counting(4), { ...hmac, length: 64 }], ["raw", "text", hmac],
    ["pem", counting(4), hmac], ["jwk", "text", hmac]], (args) => subtle.importKey(...args, true, ["sign"])),
  "a JSON Web Key's own limits": () => each([{}, { alg: "HS256", use: "sig", key_ops: ["sign"], ext: true, kid: "a" }, { k: "+/8=" }, { alg: "HS512" }, { use: "enc" },
    { key_ops: ["verify"] }, { ext: false }, { kty: "RSA" }],
    async (more) => hex(await subtle.exportKey("raw", await subtle.importKey("jwk", { kty: "oct", k: "AQID", ...more }, hmac, true, ["sign"])))),
  "misuse of a key": async () => each([["HMAC", await hmacKey(["verify"])], [pkcs1, await hmacKey()], ["AES-GCM", await aesKey()], ["HMAC", {}], ["HMAC", hmacKey()],
    [pkcs1, await publicKey("RSA", pkcs1)], ["RSA-PSS", await privateKey("RSA", pss)], ["ECDSA", await privateKey("P-256", ecdsa("P-256"))]],
    (args) => subtle.sign(...args, message)),

  "AES-GCM": () => each([16, 24, 32, 20], async (size) => {
    const key = await aesKey(size);
    return [sorted(await subtle.exportKey("jwk", key)), await each([{}, { additionalData: message }, { tagLength: 96 }, { iv: counting(16) }, { tagLength: 100 },
      { iv: undefined }, { iv: counting(0) }, { iv: "text" }], async (more) => {
      const algorithm = { name: "AES-GCM", iv: counting(12), ...more };
      const sealed = await subtle.encrypt(algorithm, key, message);
      return [hex(sealed), hex(await subtle.decrypt(algorithm, key, sealed))];
    })];
  }),
  "AES-GCM notices changes": async () => {
    const [algorithm, key] = [{ name: "AES-GCM", iv: counting(12) }, await aesKey()];
    const sealed = await subtle.encrypt(algorithm, key, new ArrayBuffer(0));
    return each([[algorithm, key, sealed], [algorithm, key, sealed.slice(1)], [algorithm, key, counting(16)], [algorithm, await aesKey(16), sealed],
      [{ ...algorithm, additionalData: message }, key, sealed]], async (args) => hex(await subtle.decrypt(...args)));
  },

  "RSASSA-PKCS1-v1_5": () => each(hashes, async (hash) => {
    const algorithm = { ...pkcs1, hash };
    const signature = await subtle.sign(pkcs1.name, await privateKey("RSA", algorithm), message);
    return [hex(signature), await subtle.verify(pkcs1.name, await publicKey("RSA", algorithm), signature, message)];
  }),
  "verify Node's signatures and our own": () => each(pairs, async ([name, algorithm]) => {
    const key = await publicKey(name, algorithm);
    const signature = await subtle.sign(algorithm, await privateKey(name, algorithm), message);
    return [signature.byteLength, await each([[stored(name, "signature"), message], [signature, message], [signature, counting(1)], [signature.slice(1), message],
      [new ArrayBuffer(signature.byteLength), message]], (args) => subtle.verify(algorithm, key, ...args))];
  }),
  "RSA-PSS checks the salt's length": async () => subtle.verify({ ...pss, saltLength: 20 }, await publicKey("RSA", pss), stored("RSA", "signature"), message),
  "export pairs": () => each(pairs, async ([name, algorithm]) => each([await privateKey(name, algorithm), await publicKey(name, algorithm)], async (key) => {
    const jwk = await subtle.exportKey("jwk", key);
    const again = await subtle.importKey("jwk", jwk, algorithm, true, key.usages);
    return [describe(key), sorted(jwk), await each(["pkcs8", "spki"], async (format) => hex(await subtle.exportKey(format, again)))];
  })),
  "raw points": () => each(curves, async (curve) => {
    const point = Buffer.from(await subtle.exportKey("raw", await publicKey(curve, ecdsa(curve))));
    const compressed = Buffer.from([2 + (point.at(-1) & 1), ...point.subarray(1, (point.length + 1) / 2)]);
    return [hex(point), await each([point, compressed, point.subarray(1)], async (data) =>
      subtle.verify(ecdsa(curve), await subtle.importKey("raw", data, ecdsa(curve), true, ["verify"]), stored(curve, "signature"), message))];
  }),
  "keys of the wrong kind": () => each([["RSA", ecdsa("P-256")], ["P-256", pkcs1], ["P-256", ecdsa("P-384")], ["P-256", ecdsa("P-1")], ["P-256", ecdsa()]],
    (args) => each([privateKey, publicKey], (load) => load(...args))),
  "damaged keys": () => each(["spki", "pkcs8"], (format) => subtle.importKey(format, counting(40), pkcs1, true, [format === "spki" ? "verify" : "sign"])),
  "a public key cannot sign": () => subtle.importKey("spki", stored("RSA", "spki"), pkcs1, true, ["sign"]),
  "generate pairs": () => each([...curves.map(ecdsa), { ...pss, modulusLength: 1024, publicExponent: new Uint8Array([1, 0, 1]) }], async (algorithm) => {
    const pair = await subtle.generateKey(algorithm, false, ["sign", "verify"]);
    const signature = await subtle.sign(algorithm, pair.privateKey, message);
    return [describe(pair.privateKey), describe(pair.publicKey), await subtle.verify(algorithm, pair.publicKey, signature, message)];
  }),
  "usages of pairs": () => each([["sign"], ["verify"], [], ["sign", "encrypt"]], async (usages) => (await subtle.generateKey(ecdsa("P-256"), true, usages)).publicKey.usages),
});
