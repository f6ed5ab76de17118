// node _node.js FOLDER BODY TASKS runs a process in one warm context, and prints its mean time and its result.
import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { task } from "./_sdk.js";

const [folder, body, tasks] = process.argv.slice(2);
const logics = await Promise.all(readdirSync(folder).sort().map((file) => import(pathToFileURL(`${folder}/${file}`))));
const ctx = { payload: async () => ({ http: { request: { data: new TextEncoder().encode(body) } } }) };

async function runTask() {
  Object.assign(task, { session: new Map(), log: [] });
  for (const logic of logics) await logic.run(ctx);
}

await runTask();
const start = process.hrtime.bigint();
for (let i = 0; i < tasks; i++) await runTask();
console.log(`${(process.hrtime.bigint() - start) / BigInt(tasks)} ${task.result}`);
