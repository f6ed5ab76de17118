import type { DatabaseParameter, DatabaseRow } from "./database";

/**
 * Finds and changes rows without SQL. A `table` may start with its schema, as in `"shop.orders"`.
 *
 * `lookup`, `update` and `delete` expect exactly one row. Otherwise they call the hook for that case,
 * or without one change nothing and throw a {@link NoMatchError} or a {@link MultipleFoundError}.
 */
export interface DatabaseLookups {
  /**
   * Gives the row that matches, or what the hook returned.
   *
   * ```js
   * const customer = await db.lookup("customers", { email }, { onNoMatch: () => guest });
   * ```
   */
  lookup<Row = DatabaseRow, Missing = never, Chosen = never>(
    table: string,
    criteria: Criteria,
    hooks?: LookupHooks<Row, Missing, Chosen>,
  ): Promise<Row | Missing | Chosen>;
  /** Changes the row that matches, and gives the number of rows changed. Check and change are atomic. */
  update<Row = DatabaseRow>(
    table: string,
    criteria: Criteria,
    changes: Record<string, DatabaseParameter>,
    options?: UpdateOptions<Row>,
  ): Promise<number>;
  /** Deletes the row that matches, and gives the number of rows deleted. Check and change are atomic. */
  delete<Row = DatabaseRow>(table: string, criteria: Criteria, hooks?: ChangeHooks<Row>): Promise<number>;
  /**
   * Gives any number of rows in constant memory, in the key's order. The body may use this client.
   *
   * ```js
   * for await (const order of db.loop("orders", { customer: id })) {}
   * ```
   */
  loop<Row = DatabaseRow>(table: string, criteria?: Criteria, options?: LoopOptions): AsyncIterableIterator<Row>;
}

/**
 * Conditions by column, which must all hold. A value means equality, `null` means `IS NULL`, and an array
 * any of its values. Check the type of a value from outside, as an object here is a set of operators.
 */
export type Criteria = Record<string, CriteriaValue | readonly CriteriaValue[] | CriteriaOperators>;

/** What a column is compared with. */
export type CriteriaValue = string | number | bigint | boolean | null | Date | Uint8Array;

/** Conditions on one column, which must all hold. As in SQL, none but `eq` matches a column that is null. */
export interface CriteriaOperators {
  /** The same as a bare value, but an object is compared as JSON. */
  eq?: DatabaseParameter;
  /** Not this value, or none of an array's. `null` means `IS NOT NULL`. */
  ne?: DatabaseParameter;
  lt?: NonNullable<CriteriaValue>;
  lte?: NonNullable<CriteriaValue>;
  gt?: NonNullable<CriteriaValue>;
  gte?: NonNullable<CriteriaValue>;
  /** `%` and `_` are plain characters here. Case matters if it does to the database's `LIKE`. */
  contains?: string;
  startsWith?: string;
  endsWith?: string;
}

/** What to do when not exactly one row matches. A hook may be async, and may use the client. */
export interface LookupHooks<Row = DatabaseRow, Missing = unknown, Chosen = unknown> {
  onNoMatch?(criteria: Criteria): Missing | Promise<Missing>;
  /** Gets all the rows that match, in the order of the primary key. */
  onMultipleFound?(rows: Row[], criteria: Criteria): Chosen | Promise<Chosen>;
}

/** The hooks of `update` and `delete`. `onMultipleFound` returns the one of its rows to go on with, or nothing. */
export type ChangeHooks<Row = DatabaseRow> = LookupHooks<Row, unknown, Row | null | undefined | void>;

/** The options of `update`. */
export interface UpdateOptions<Row = DatabaseRow> extends ChangeHooks<Row> {
  /** If no row matches, adds one with the changes and the values that the criteria fix. */
  insert?: boolean;
}

/** The options of `loop`. */
export interface LoopOptions {
  /** The column or columns to go by, instead of the primary key. A key that is null or repeats is an error. */
  key?: string | readonly string[];
}

/** No row matched. It is for `instanceof`, which goes by the error's name. */
export abstract class NoMatchError extends Error {
  declare name: "NoMatchError";
  declare table: string;
  /** The values that were searched for. */
  declare criteria: Criteria;

  static [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "NoMatchError";
  }
}

/** More than one row matched. It is for `instanceof`, which goes by the error's name. */
export abstract class MultipleFoundError extends Error {
  declare name: "MultipleFoundError";
  declare table: string;
  /** The values that were searched for. */
  declare criteria: Criteria;

  static [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "MultipleFoundError";
  }
}
