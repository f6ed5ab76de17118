import { answering, times } from "../_work.js";

const double = async (number) => 2 * (await number);

// Awaits half of its values one after another, and half at once.
export const run = answering(async (awaits) => {
  let total = 0;
  for (let i = 0; i < awaits / 4; i++) total += await double(i);
  return (await Promise.all(times(awaits / 2, double))).reduce((sum, number) => sum + number, total);
});
