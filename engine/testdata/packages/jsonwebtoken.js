import { createPrivateKey, createPublicKey, createSecretKey } from "node:crypto";
import jwt from "jsonwebtoken";
import { keys } from "../parity/_keys.js";
import { cases } from "../parity/_cases.js";

const claims = { name: "Zoë", iat: 1 };

function refusal(call) {
  try {
    return call();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

function pair(name) {
  const key = createPrivateKey({ key: keys[name].pkcs8, encoding: "base64", format: "der", type: "pkcs8" });
  return [key.export({ format: "pem", type: "pkcs8" }), createPublicKey(key).export({ format: "pem", type: "spki" })];
}

const roundTrip = (algorithm, name) => () => {
  const [privateKey, publicKey] = pair(name);
  const token = jwt.sign(claims, privateKey, { algorithm, allowInsecureKeySizes: true });
  const [header, , signature] = token.split(".");
  return [algorithm === "RS256" && token, jwt.verify(token, publicKey), refusal(() => jwt.verify(`${header}.e30.${signature}`, publicKey))];
};

// A key on secp256k1, which Go does not read.
const otherCurve = "-----BEGIN PUBLIC KEY-----\nMFYwEAYHKoZIzj0CAQYFK4EEAAoDQgAEd9rlhsAi8FZqmBKGzvCh5lISIeaaURv+\nbSGxPCszUqzA1oQuuKpcp23hZ0otB1UY1Wl4w28hj2FLcqMQMO4tGA==\n-----END PUBLIC KEY-----\n";

export const run = cases({
  HS256: () => {
    const token = jwt.sign(claims, "secret", { audience: "shop" });
    return [token, jwt.decode(token), jwt.verify(token, "secret"), refusal(() => jwt.verify(token, "other")), refusal(() => jwt.verify(token, "secret", { audience: "x" }))];
  },
  expired: () => refusal(() => jwt.verify(jwt.sign(claims, "secret", { expiresIn: "1h" }), "secret")),
  callback: () => new Promise((resolve) => jwt.sign(claims, "secret", { algorithm: "HS512" }, (error, token) => resolve([error, token]))),
  RS256: roundTrip("RS256", "RSA"),
  PS256: roundTrip("PS256", "RSA"),
  ES256: roundTrip("ES256", "P-256"),
  ES512: roundTrip("ES512", "P-521"),
  "a short key": () => refusal(() => jwt.sign(claims, pair("RSA")[0], { algorithm: "RS256" })),
  "the wrong curve": () => refusal(() => jwt.sign(claims, pair("P-384")[0], { algorithm: "ES256" })),
  "a public key is never a secret": () => [pair("RSA")[1], otherCurve].map((publicKey) =>
    typeof refusal(() => jwt.verify(jwt.sign(claims, createSecretKey(publicKey)), publicKey))),
});
