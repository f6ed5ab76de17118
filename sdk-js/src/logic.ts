import type { GenericContext, RailwayError } from "./context";

/** The base of a logic written as a class. Mark the class with `@Logic()`. */
export abstract class GenericLogic {
  context: GenericContext;

  constructor(context: GenericContext) {
    this.context = context;
  }

  abstract run(): unknown;
  handleError?(error: RailwayError): unknown;
}

/** The base of an aggregator written as a class. */
export abstract class AggregatorLogic extends GenericLogic {}

type LogicClass = new (context: GenericContext) => GenericLogic;

/** Makes a class its file's logic. In each task, one instance gets `run` and `handleError`. */
export function Logic(): (target: LogicClass, decorator?: unknown) => void {
  return (target) => {
    let last: { taskId: string; logic: GenericLogic } | undefined;

    function instance(context: GenericContext): GenericLogic {
      const { taskId } = context.task.taskKey;
      if (last?.taskId !== taskId) last = { taskId, logic: new target(context) };
      const logic = last.logic as GenericLogic & { [contextKeys]?: PropertyKey[] };
      for (const key of ["context", ...(logic[contextKeys] ?? [])]) Reflect.set(logic, key, context);
      return logic;
    }

    // The engine then finds the class as it finds a logic that assigns to globalThis.
    Object.assign(globalThis, { run: (context: GenericContext) => instance(context).run() });
    if (target.prototype.handleError) {
      Object.assign(globalThis, {
        handleError: (context: GenericContext, error: RailwayError) => instance(context).handleError?.(error),
      });
    }
  };
}

const contextKeys: unique symbol = /* @__PURE__ */ Symbol("context keys");

/** Marks a property of a logic's class that is set to the context before each call. */
export function Context(): (target: object | undefined, key: PropertyKey | ClassFieldDecoratorContext) => void {
  function mark(holder: { [contextKeys]?: PropertyKey[] }, key: PropertyKey): void {
    holder[contextKeys] = [...(holder[contextKeys] ?? []), key];
  }

  // Standard decorators get a description of the field; TypeScript's older ones get the prototype.
  return (prototype, key) => {
    if (typeof key !== "object") return mark(prototype as object, key);
    key.addInitializer(function (this: unknown) {
      mark(this as object, key.name);
    });
  };
}
