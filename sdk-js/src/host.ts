/** What the engine puts in scope of every bundle. */
declare const __host: { agent(name: string): unknown };

/** Gives the object through which logic calls the Go agent of that name. */
export const agent = __host.agent as <T>(name: string) => T;
