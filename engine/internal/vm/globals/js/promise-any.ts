export default function () {
  function any(this: PromiseConstructor, promises: Iterable<unknown>): Promise<unknown> {
    return new this((resolve, reject) => {
      const errors: unknown[] = [];
      let count = 0;
      let pending = 1; // the loop counts as one

      function countDown(): void {
        pending--;
        if (pending === 0) reject(new AggregateError(errors, "All promises were rejected"));
      }

      for (const promise of promises) {
        const index = count++;
        pending++;
        this.resolve(promise).then(resolve, (error: unknown) => {
          errors[index] = error;
          countDown();
        });
      }
      countDown();
    });
  }
  return { any };
}
