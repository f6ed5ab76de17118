import { globalNamed } from "./host";

export * from "./crypto/hash";
export { KeyObject, createPrivateKey, createPublicKey, createSecretKey, generateKeyPair, generateKeyPairSync } from "./crypto/keys";
export * from "./crypto/random";
export * from "./crypto/sign";

export const webcrypto = /* @__PURE__ */ globalNamed("crypto");
export const subtle = /* @__PURE__ */ (() => webcrypto.subtle)();
