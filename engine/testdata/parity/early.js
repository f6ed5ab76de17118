import common from "./early/common.cjs";
import { readAll, readEarly } from "./early/index.js";
import { seen } from "./early/own.js";

export async function run() {
  for (const [name, outcome] of Object.entries(seen)) console.log(`${name}: ${outcome}`);
  console.log(`in a cycle: ${JSON.stringify([readEarly, readAll()])}`);
  console.log(`in CommonJS: ${JSON.stringify(common)}`);
  console.log(`at an await: ${(await import("./early/waits.js")).whileWaiting}`);
}
