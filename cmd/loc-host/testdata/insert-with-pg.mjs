// What insert.js does in a batch, as a plain script: node insert-with-pg.mjs URL FILE PARALLEL
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import pg from "pg";

const [connectionString, file, parallel] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString });
const lines = createInterface({ input: createReadStream(file) })[Symbol.asyncIterator]();

await Promise.all(Array.from({ length: Number(parallel) }, async () => {
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    const { id, email } = JSON.parse(line.value);
    await pool.query("INSERT INTO loc_host_bench (id, email) VALUES ($1, $2)", [id, email]);
  }
}));
await pool.end();
