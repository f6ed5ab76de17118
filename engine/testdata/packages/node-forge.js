import forge from "node-forge";
import { keys } from "../parity/_keys.js";
import { cases } from "../parity/_cases.js";

const key = forge.pki.privateKeyFromAsn1(forge.asn1.fromDer(forge.util.decode64(keys.RSA.pkcs8)));
const publicKey = forge.pki.setRsaPublicKey(key.n, key.e);

export const run = cases({
  digest: () => forge.md.sha256.create().update("Zoë", "utf8").digest().toHex(),
  pbkdf2: () => forge.util.bytesToHex(forge.pkcs5.pbkdf2("password", "salt", 3, 16)),
  aes: () => {
    const cipher = forge.cipher.createCipher("AES-CBC", "k".repeat(16));
    cipher.start({ iv: "i".repeat(16) });
    cipher.update(forge.util.createBuffer("message"));
    return [cipher.finish(), cipher.output.toHex()];
  },
  pem: () => forge.pki.publicKeyToPem(publicKey),
  verify: () => {
    const pss = forge.pss.create({ md: forge.md.sha256.create(), mgf: forge.mgf.mgf1.create(forge.md.sha256.create()), saltLength: 32 });
    return publicKey.verify(forge.md.sha256.create().update("message").digest().bytes(), forge.util.decode64(keys.RSA.signature), pss);
  },
  random: () => [forge.random.getBytesSync(16).length, forge.random.getBytesSync(16) === forge.random.getBytesSync(16)],
});
