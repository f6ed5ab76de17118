import semver from "semver";
import { cases } from "../parity/_cases.js";

export const run = cases({
  ranges: () => [semver.satisfies("1.2.3", "^1.0 || 3.x"), semver.inc("1.2.3-rc.1", "prerelease"), semver.sort(["1.10.0", "1.2.0"]), semver.coerce("v2").version],
});
