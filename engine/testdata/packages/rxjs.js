import { bufferCount, concatMap, from, interval, lastValueFrom, take, toArray } from "rxjs";
import { cases } from "../parity/_cases.js";

export const run = cases({
  timers: () => lastValueFrom(interval(1).pipe(take(5), bufferCount(2), concatMap(async (pair) => pair.join()), toArray())),
  generator: () => lastValueFrom(from((async function* () { yield 1; yield 2; })()).pipe(toArray())),
});
