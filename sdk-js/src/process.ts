import { agent } from "./host";

/** Runs other processes of the workspace. The body reaches them as the JSON of a POST. */
export interface ProcessAgent {
  /**
   * Runs a process as a task of its own, within this task's time limit, and gives its result. If it fails, this
   * throws a {@link CalledProcessError}. It also throws while a transaction is open, and past 16 nested calls.
   */
  call<Result = unknown>(name: string, body?: unknown): Promise<Result>;
  /** Stores an async execution of a process, which `serve` runs, and gives its id. */
  enqueue(name: string, body?: unknown, options?: EnqueueOptions): Promise<string>;
}

/** When an execution may run, and whether it is a repeat. */
export interface EnqueueOptions {
  /** How long it waits at least: milliseconds, or a duration such as `"90s"` or `"48h"`. */
  delay?: number | string;
  /** The earliest time for it to run, instead of `delay`. A string has a zone, as in `"2030-01-31T09:00:00Z"`. */
  at?: Date | string;
  /** If it was given for that process in the last 24 hours, nothing is stored, and the id is the first one's. */
  key?: string;
}

/** The error of a process that was called, with its name, message and own fields. `stack` is the caller's. */
export interface CalledProcessError extends Error {
  /** The name that was called. */
  process: string;
  /** The id of the task that failed. */
  taskId: string;
  /** The error as that task's record has it, with its stack there. */
  cause: { name: string; message: string; stack: string; logicName: string } & Record<string, unknown>;
}

export const ProcessAgent: ProcessAgent = /* @__PURE__ */ agent("ProcessAgent");
