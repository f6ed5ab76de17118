export * from "./context";
export * from "./database";
export * from "./database-lookups";
export * from "./logging";
export * from "./logic";
export * from "./result";
export * from "./session";
export * from "./variable";
