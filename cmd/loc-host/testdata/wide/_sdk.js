// What these workloads need of the SDK, for Node.js. package.json gives this file the SDK's name.
export const task = { session: new Map(), log: [], result: "null" };

export const SessionStorageAgent = {
  get: async (key) => JSON.parse(task.session.get(key) ?? "null"),
  putJson: async (key, value) => void task.session.set(key, JSON.stringify(value)),
};

export const LoggingAgent = {
  info: (value) => void task.log.push({ time: Date.now(), message: typeof value === "string" ? value : JSON.stringify(value) }),
};

export const ResultAgent = { finalize: (value) => void (task.result = JSON.stringify(value)) };
