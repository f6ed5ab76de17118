// What query.js does, as a plain script: node query-with-pg.mjs URL QUERY
import pg from "pg";

const [connectionString, query] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString });
console.log((await pool.query(query)).rows.length);
await pool.end();
