import bcrypt from "bcryptjs";
import { cases } from "../parity/_cases.js";

export const run = cases({
  hash: () => bcrypt.hash("pässword", "$2b$04$abcdefghijklmnopqrstuu"),
  salt: () => bcrypt.genSaltSync(4).length,
});
