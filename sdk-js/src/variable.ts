import { agent } from "./host";

/** Reads the settings that a logic was given. */
export interface LogicVariable {
  /** Gives the variable from `--var`, else the logic, the process or the workspace, else `null`. */
  get(name: string): string | null;
}

export const LogicVariable: LogicVariable = /* @__PURE__ */ agent("LogicVariable");
