// Notices what a test began and did not finish, since it would otherwise pass without having checked anything.

/** An error that is made where the test calls, so that it has the test's line whenever it is thrown. */
export type Site = Error;

/** Gives a site its name and message. */
export function raise(site: Site, name: string, message: string, fields?: object): Error {
  Object.defineProperty(site, "name", { value: name, configurable: true, writable: true });
  return Object.assign(site, { message }, fields);
}

/** Something that the test must see through, and what to say if it does not. */
interface Duty {
  complaint: string;
  /** It is a promise that nothing has awaited yet. */
  ignored?: boolean;
}

const unfinished = new Map<Site, Duty>();
let testEnded = false;

/** Has the test fail with the complaint, unless {@link finished} is called before it ends. */
export function begun(what: string, complaint: string): Site {
  const site = new Error();
  if (testEnded) throw raise(site, "TestError", `${what} was called after the test had ended: await what leads to it`);
  unfinished.set(site, { complaint });
  return site;
}

export function finished(site: Site): void {
  unfinished.delete(site);
}

export function startTest(): void {
  unfinished.clear();
  testEnded = false;
}

export function endTest(): void {
  testEnded = true;
}

/** Throws for the first thing that is unfinished, and forgets the rest. */
export function checkFinished(): void {
  const [first] = unfinished;
  unfinished.clear();
  if (first) throw raise(first[0], "TestError", first[1].complaint);
}

/** Forgets what a test that threw left unfinished. An assertion about a task that was not awaited says nothing of why it fails. */
export function abandon(thrown: unknown): void {
  const ignored = [...unfinished.values()].find((duty) => duty.ignored);
  unfinished.clear();
  if (ignored && thrown instanceof Error) Reflect.set(thrown, "message", `${thrown.message}\nPerhaps that is because ${ignored.complaint}.`);
}

/** Gives a promise that the test must await to its end. */
export function mustAwait<T>(what: string, work: (site: Site) => Promise<T>): Promise<T> {
  const site = begun(what, `the test did not wait for ${what}: put await before it`);
  const duty = Object.assign(unfinished.get(site)!, { ignored: true });
  const promise = work(site);
  promise.catch(() => {}); // if nothing awaits it, that is the thing to report

  function then(...callbacks: []): Promise<T> {
    duty.ignored = false;
    return promise.finally(() => finished(site)).then(...callbacks);
  }
  // await calls the then of anything but a plain promise, and so do catch and finally.
  // oxlint-disable-next-line unicorn/no-thenable
  return Object.create(Promise.prototype, { then: { value: then } });
}
