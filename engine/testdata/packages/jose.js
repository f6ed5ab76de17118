import { SignJWT, base64url, decodeJwt, exportJWK, exportPKCS8, exportSPKI, generateKeyPair, importJWK, importPKCS8, importSPKI, jwtVerify } from "jose";
import { cases } from "../parity/_cases.js";

const secret = new TextEncoder().encode("a secret that is only for this test");
const sign = (alg, key, expires = 4e9) => new SignJWT({ name: "Zoë" }).setProtectedHeader({ alg }).setIssuedAt(1).setExpirationTime(expires).sign(key);
const refusal = (promise) => promise.then(() => "accepted", (error) => error.code);

const roundTrip = (alg) => async () => {
  const { publicKey, privateKey } = await generateKeyPair(alg, { extractable: true });
  const token = await sign(alg, await importPKCS8(await exportPKCS8(privateKey), alg));
  const [head, , signature] = token.split(".");
  return [
    await jwtVerify(token, await importSPKI(await exportSPKI(publicKey), alg)),
    (await jwtVerify(token, await importJWK(await exportJWK(publicKey), alg))).payload,
    await refusal(jwtVerify(`${head}.${base64url.encode("{}")}.${signature}`, publicKey)),
    signature.length,
  ];
};

export const run = cases({
  HS256: async () => { const token = await sign("HS256", secret); return [token, decodeJwt(token), await jwtVerify(token, secret)]; },
  expired: async () => refusal(jwtVerify(await sign("HS256", secret, 2), secret)),
  RS256: roundTrip("RS256"),
  ES256: roundTrip("ES256"),
});
