// Compiles and loads icu.c.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = mkdtempSync(join(tmpdir(), "icu-"));
const addon = join(folder, "icu.node");
const headers = join(process.execPath, "../../include/node");
const source = fileURLToPath(new URL("icu.c", import.meta.url));
execFileSync("cc", ["-shared", "-fPIC", `-I${headers}`, `-DICU_VERSION=${parseInt(process.versions.icu)}`, "-o", addon, source]);
export const icu = createRequire(import.meta.url)(addon);
rmSync(folder, { recursive: true });

/** Gives a language tag as ICU spells it. */
export const icuName = (tag) => tag.replaceAll("-", "_");

/** Names the locales from which a tag inherits these resources. Tags with the same owners have the same resources. */
export function owners(tag, tree, ...keys) {
  return keys.map((key) => icu.owner(tree ? `ICUDATA-${tree}` : "ICUDATA", icuName(tag), key)).join();
}
