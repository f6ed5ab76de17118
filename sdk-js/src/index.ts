export * from "./context";
export * from "./database";
export * from "./logging";
export * from "./logic";
export * from "./result";
export * from "./session";
export * from "./variable";
