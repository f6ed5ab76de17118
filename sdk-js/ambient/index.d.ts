// The entry of the npm package. Importing it also makes the host's other modules known.
/// <reference lib="esnext" />
/// <reference lib="dom" />
import "./modules";

export * from "../dist/index";
