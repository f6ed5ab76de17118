import crypto, { createHash, createHmac, createPrivateKey, createPublicKey, createSecretKey, timingSafeEqual } from "node:crypto";
import { promisify } from "node:util";
import { attempt } from "./_attempt.js";
import { cases } from "./_cases.js";
import { keys } from "./_keys.js";

const hashes = ["md5", "sha1", "sha224", "sha256", "SHA384", "sha-512", "sha512-256", "sha3-256", "RSA-SHA256", "sha256WithRSAEncryption", "none"];
const privateKey = (name) => createPrivateKey({ key: keys[name].pkcs8, encoding: "base64", format: "der", type: "pkcs8" });
const each = (inputs, call) => inputs.map((input) => attempt(() => call(input)));
const sorted = (object) => Object.entries(object).sort();
const message = Buffer.from("message");
const ed25519 = () => createPrivateKey({ key: "302e020100300506032b657004220420" + "07".repeat(32), encoding: "hex", format: "der", type: "pkcs8" });

function code(call) {
  try {
    return call();
  } catch (error) {
    return `${error.name} ${error.code}`;
  }
}

export const run = cases({
  hashes: () => each(hashes, (name) => createHash(name).update("aé").update("6162", "hex").update(new Uint16Array([258])).digest("hex")),
  hmacs: () => each(hashes, (name) => createHmac(name, "key").update("aé").digest("base64")),
  "hmac keys": () => each(["", "é", Buffer.alloc(200, 1), new ArrayBuffer(2), createSecretKey("6162", "hex"), privateKey("P-256"), undefined, 1],
    (key) => createHmac("sha256", key).digest("hex")),
  encodings: () => each([undefined, "buffer", "base64url", "latin1", "nonsense"], (name) => createHash("md5").update("é", name).digest(name)),
  copy: () => {
    const hash = createHash("sha1").update("a");
    return [hash.copy().update("b").digest("hex"), hash.digest("hex"), code(() => hash.digest()), code(() => hash.update("a"))];
  },
  "a second digest of an hmac": () => each([createHmac("md5", "k")], (hmac) => [hmac.digest("hex"), hmac.digest("hex")]),
  "wrong data": () => [undefined, null, 1, {}].map((data) => code(() => createHash("md5").update(data))),
  "one call": () => [crypto.hash("sha1", "a"), crypto.hash("sha1", message, "base64"), crypto.getHashes().includes("sha256")],
  timingSafeEqual: () => [Buffer.from("message"), Buffer.from("massage"), Buffer.from("m"), "message"].map((other) => code(() => timingSafeEqual(message, other))),
  random: async () => [
    crypto.randomBytes(70_000).length,
    crypto.randomBytes(16).equals(crypto.randomBytes(16)),
    (await promisify(crypto.randomBytes)(3)).toString("hex").length,
    [...crypto.randomFillSync(new Uint32Array(4), 1, 2)].map((number) => number === 0),
    [...new Set(Array.from({ length: 200 }, () => crypto.randomInt(-1, 2)))].sort(),
    await promisify(crypto.randomInt)(1),
    crypto.randomUUID().length,
    crypto.webcrypto === globalThis.crypto && crypto.subtle === globalThis.crypto.subtle,
  ],
  "wrong sizes": () => [() => crypto.randomBytes(-1), () => crypto.randomBytes(), () => crypto.randomInt(0), () => crypto.randomInt(), () => crypto.randomInt(0.5),
    () => crypto.randomFillSync(Buffer.alloc(2), 1, 2)].map(code),
  "secret keys": () => each([createSecretKey(message)], (key) =>
    [key.type, key.symmetricKeySize, key.export(), key.export({ format: "jwk" }), key.equals(createSecretKey("message")), key.asymmetricKeyType]),
  "describe keys": () => [...Object.keys(keys).map(privateKey), ed25519()].map((key) =>
    [key.type, key.asymmetricKeyType, Object.entries(key.asymmetricKeyDetails).map(String), createPublicKey(key).type]),
  "export and read keys": () => [privateKey("RSA"), privateKey("P-256"), ed25519()].flatMap((key) => [key, createPublicKey(key)]).map((key) => {
    const create = key.type === "public" ? createPublicKey : createPrivateKey;
    const jwk = key.export({ format: "jwk" });
    return [sorted(jwk), create({ key: jwk, format: "jwk" }).equals(key), each(["pkcs1", "pkcs8", "sec1", "spki"], (type) => {
      const pem = key.export({ format: "pem", type });
      return [pem, create(pem).equals(key), create({ key: key.export({ format: "der", type }), format: "der", type }).equals(key), createPublicKey(pem).type];
    })];
  }),
  "PEM as people paste it": () => {
    const pem = createPublicKey(privateKey("RSA")).export({ format: "pem", type: "spki" });
    const body = (edit) => pem.replace(/(?<=-\n)[^-]+(?=\n-)/, edit);
    return each([pem.trim(), `\ufeff${pem}`, `\n\n${pem}\n`, `  ${pem}`, `A note\n${pem}more`, `${pem.trim()}"`, pem.replaceAll("\n", "\r\n"), pem.replaceAll("\n", " \n"),
      pem.replaceAll("\n", "\n  "), pem.replaceAll("\n", "\\n"), pem.replaceAll("\n", " "), pem.slice(0, 100),
      body((text) => text.replaceAll("\n", "")), body((text) => text.replaceAll("\n", " ")), body((text) => text.replace(/^/gm, "\t")), body((text) => `\n${text}`),
      body((text) => text.slice(4)), pem.replaceAll("PUBLIC", "RSA PUBLIC")], (text) => createPublicKey(text).asymmetricKeyType);
  },
  "every hash signs and copies": () => hashes.slice(0, -1).map((name) => {
    const signature = crypto.sign(name, message, privateKey("RSA"));
    return [createHash(name).update(signature).copy().digest("hex"), crypto.verify(name, message, privateKey("RSA"), signature)];
  }),
  "what is no key": () => ["secret", "", undefined, {}, createSecretKey("a")].map((key) => [attempt(() => createPublicKey(key)), attempt(() => createPrivateKey(key))]),
  "a public key is not private": () => createPrivateKey(createPublicKey(ed25519()).export({ format: "pem", type: "spki" })),
  "signatures that are always the same": () => [
    each(["RSA-SHA256", "sha1", "sha512", "none"], (name) => crypto.createSign(name).update("mess").end("age").sign(privateKey("RSA"), "base64")),
    crypto.sign(null, message, privateKey("RSA")).toString("hex"),
    crypto.sign(null, message, ed25519()).toString("hex"),
    attempt(() => crypto.sign("sha256", message, ed25519())),
  ],
  "signatures of Node.js": () => Object.entries(keys).map(([name, { signature }]) => {
    const key = { key: createPublicKey(privateKey(name)), dsaEncoding: "ieee-p1363", ...(name === "RSA" && { padding: crypto.constants.RSA_PKCS1_PSS_PADDING }) };
    return ["message", "massage"].map((text) => crypto.createVerify("sha256").update(text).verify(key, signature, "base64"));
  }),
  "sign and verify": () => [{ key: privateKey("P-256") }, { key: privateKey("P-384"), dsaEncoding: "ieee-p1363" }, { key: ed25519() },
    ...[-1, -2, 8].map((saltLength) => ({ key: privateKey("RSA"), padding: 6, saltLength }))].map((key) => {
    const signature = crypto.sign(null, message, key);
    // It is cut at its end, as Node.js accepts an RSA signature that lacks a first byte of zero.
    return [crypto.verify(null, message, key, signature), crypto.verify(null, Buffer.from("x"), key, signature), crypto.verify(null, message, key, signature.subarray(0, -1))];
  }),
  generate: async () => {
    const { publicKey, privateKey } = await promisify(crypto.generateKeyPair)("ec", { namedCurve: "prime256v1", publicKeyEncoding: { type: "spki", format: "pem" } });
    return [crypto.verify("sha256", message, publicKey, crypto.sign("sha256", message, privateKey)), crypto.generateKeyPairSync("ed25519").publicKey.type];
  },
});
