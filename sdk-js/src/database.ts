import { withLookups, type HostClient } from "./database-client";
import type { DatabaseLookups } from "./database-lookups";
import { agent } from "./host";

/** Runs SQL on SQLite, PostgreSQL, and MySQL or MariaDB. */
export interface DatabaseAgent {
  /**
   * Gives a client that holds one connection. It belongs to the `run` or `handleError` that acquired
   * it, and is released when that has finished.
   */
  acquire(name: string): Promise<DatabaseClient>;
}

/** One connection. Its calls take effect in the order in which they were made. */
export interface DatabaseClient extends DatabaseLookups {
  /**
   * Runs one statement and gives its rows. Write `?` for each parameter, or on PostgreSQL `$1`, `$2`, ….
   *
   * ```js
   * const { rows } = await db.query("SELECT name FROM customers WHERE id = ?", [7]);
   * ```
   */
  query<Row = DatabaseRow>(sql: string, params?: readonly DatabaseParameter[]): Promise<QueryResults<Row>>;
  /**
   * Runs a statement and gives the number of rows that it inserted, deleted or matched for an update.
   * Without parameters, `sql` may be a script of several statements.
   */
  execute(sql: string, params?: readonly DatabaseParameter[]): Promise<number>;
  /** Begins a transaction, and gives this client. Logic that writes in it and never ends it fails. */
  beginTransaction(): Promise<DatabaseClient>;
  /** Commits. If it throws, as when the server has rolled back instead, the transaction is over too. */
  commitTransaction(): Promise<void>;
  /** Rolls back. It succeeds even with no transaction, or on a released client. */
  rollbackTransaction(): Promise<void>;
  /** Rolls back an open transaction and gives up the connection. It may be called twice. */
  release(): Promise<void>;
}

/**
 * A value to bind. A `Date` is bound in UTC, and any other object as JSON. Only PostgreSQL takes an
 * array. `undefined` is an error: write `null`.
 */
export type DatabaseParameter = string | number | bigint | boolean | null | Date | Uint8Array | object;

/** What a query gives. */
export interface QueryResults<Row = DatabaseRow> {
  columns: DatabaseColumn[];
  rows: Row[];
}

/** A column of a query. */
export interface DatabaseColumn {
  /** Its key in each row. Of two columns named `id`, the last is `id` and the first `id:1`. */
  name: string;
  /** The database's name for its type, in upper case. It is empty for an expression on SQLite. */
  type: string;
}

/**
 * A row, by column name. Decimals, dates, times and integers beyond ±(2^53 − 1) are exact strings,
 * and binary values are `Uint8Array`s.
 */
export type DatabaseRow = Record<string, any>;

const host = /* @__PURE__ */ agent<{ acquire(name: string): Promise<HostClient> }>("DatabaseAgent");

export const DatabaseAgent: DatabaseAgent = {
  acquire(name) {
    return host.acquire(name).then(withLookups);
  },
};
