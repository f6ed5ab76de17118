import type { DatabaseClient } from "../database";
import { agent } from "../host";
import type { TaskResult } from "./task";

/** One thing that the host can ask a test file to run. */
export interface StepPlan {
  kind: "test" | "beforeAll" | "afterAll";
  /** Those of the suites around it, and then its own. */
  names: string[];
  skip: boolean;
  /** In milliseconds. */
  timeout?: number;
  /** What its hooks ask for, on top of that. */
  extraTime: number;
  /** The stack where it was declared. */
  stack?: string;
  /** Its suite has the steps from `first` to just before `end`. */
  first: number;
  end: number;
}

/** What a task left, without the methods that are added here. */
export type Ran = { id: number; record: object } & Omit<TaskResult, "query">;

interface TestAgent {
  /** Gives the place of the step to run, or -1 if the host wants the plan. */
  step(): number;
  plan(steps: StepPlan[]): void;
  /** Says that the tasks from here on are the test's own, whose mocks end with it. */
  entered(): void;
  run(kind: "process" | "logic", paths: string[], options: unknown): Promise<Ran>;
  /** Gives a client for a database as a task left it. */
  acquire(id: number, connection: string): Promise<DatabaseClient>;
  /** Gives the name that is spelt most like the word, if that may be a slip. */
  nearest(word: string, names: string[]): string | null;
}

export const host: TestAgent = /* @__PURE__ */ agent("TestAgent");
