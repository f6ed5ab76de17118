import CryptoJS from "crypto-js";
import { cases } from "../parity/_cases.js";

export const run = cases({
  digests: () => [CryptoJS.MD5("zoë"), CryptoJS.SHA512("zoë"), CryptoJS.HmacSHA256("zoë", "key")].map(String),
  AES: () => CryptoJS.AES.decrypt(CryptoJS.AES.encrypt("zoë", "pass").toString(), "pass").toString(CryptoJS.enc.Utf8),
});
