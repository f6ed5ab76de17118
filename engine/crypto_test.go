package engine_test

import "testing"

const cryptoSetup = `
	const { subtle } = crypto, data = new Uint8Array(16);
	const rsa = { name: "RSA-PSS", hash: "SHA-256", modulusLength: 1024, publicExponent: new Uint8Array([1, 0, 1]) };
	const ec = { name: "ECDSA", namedCurve: "P-256" };
	const aes = () => subtle.importKey("raw", data, "AES-GCM", false, ["encrypt"]);
	const privateKey = async (algorithm) => (await subtle.generateKey(algorithm, true, ["sign"])).privateKey;
	const jwk = async (algorithm) => subtle.exportKey("jwk", await privateKey(algorithm));
`

func TestSubtleNamesWhatItLacks(t *testing.T) {
	for code, want := range map[string]string{
		`subtle.digest("SHA3-256", data)`:                                                 `the hash "SHA3-256" is not supported`,
		`subtle.importKey("raw", data, "PBKDF2", false, ["deriveBits"])`:                  `the algorithm "PBKDF2" is not supported`,
		`subtle.generateKey("Ed25519", false, ["sign"])`:                                  `the algorithm "Ed25519" is not supported`,
		`subtle.encrypt({ name: "AES-CBC", iv: data }, await aes(), data)`:                `the algorithm "AES-CBC" is not supported`,
		`subtle.encrypt({ name: "AES-GCM", iv: data, tagLength: 64 }, await aes(), data)`: "a tagLength of 64",
		`subtle.generateKey({ name: "HMAC", hash: "SHA-1", length: 9 }, true, ["sign"])`:  "a length of 9 bits",
		`subtle.sign({ ...rsa, saltLength: 0 }, await privateKey(rsa), data)`:             "a saltLength of 0",
		`privateKey({ ...rsa, modulusLength: 512 })`:                                      "a modulusLength of 512",
		`privateKey({ ...rsa, modulusLength: 16384 })`:                                    "a modulusLength of 16384",
		`privateKey({ ...rsa, publicExponent: new Uint8Array([3]) })`:                     "a publicExponent other than 65537",
		`subtle.importKey("spki", data, "AES-GCM", false, ["encrypt"])`:                   "AES-GCM keys have no spki format",
		`subtle.deriveBits()`: "crypto.subtle.deriveBits is not supported",
		`subtle.deriveKey()`:  "crypto.subtle.deriveKey is not supported",
		`subtle.wrapKey()`:    "crypto.subtle.wrapKey is not supported",
		`subtle.unwrapKey()`:  "crypto.subtle.unwrapKey is not supported",
	} {
		t.Run(want, func(t *testing.T) {
			task := logic(cryptoSetup + "await " + code).run(t)
			wantError(t, task, "NotSupportedError: crypto.subtle.")
			wantError(t, task, want)
		})
	}
}

func TestSubtleRefusesMisuse(t *testing.T) {
	for _, test := range []struct{ name, code, want string }{
		{"key that is not extractable", `const key = await aes(); await subtle.exportKey("raw", key)`,
			"InvalidAccessError: crypto.subtle.exportKey: the key is not extractable"},
		{"usage added later", `const key = await aes(); key.usages.push("decrypt"); await subtle.decrypt({ name: "AES-GCM", iv: data }, key, data)`,
			`InvalidAccessError: crypto.subtle.decrypt: the key's usages do not include "decrypt"`},
		{"private key as raw", `await subtle.exportKey("raw", await privateKey(ec))`, "InvalidAccessError"},
		{"halves of two EC keys", `await subtle.importKey("jwk", { ...await jwk(ec), d: (await jwk(ec)).d }, ec, true, ["sign"])`, "DataError"},
		{"halves of two RSA keys", `await subtle.importKey("jwk", { ...await jwk(rsa), p: (await jwk(rsa)).p }, rsa, true, ["sign"])`, "DataError"},
		{"RSA key with no primes", `await subtle.importKey("jwk", { ...await jwk(rsa), p: undefined }, rsa, true, ["sign"])`, "DataError"},
		{"point off the curve", `await subtle.importKey("jwk", { kty: "EC", crv: "P-256", x: "AQ", y: "AQ" }, ec, true, ["verify"])`, "DataError"},
		{"public key as a secret", `await subtle.importKey("jwk", await jwk(ec), { name: "HMAC", hash: "SHA-256" }, true, ["sign"])`, "DataError"},
		{"huge salt", `await subtle.sign({ ...rsa, saltLength: 2 ** 30 }, await privateKey(rsa), data)`, "OperationError"},
		{"huge secret", `await subtle.generateKey({ name: "HMAC", hash: "SHA-1", length: 2 ** 32 - 8 }, true, ["sign"])`, "TypeError"},
	} {
		t.Run(test.name, func(t *testing.T) { wantError(t, logic(cryptoSetup+test.code).run(t), test.want) })
	}
}
