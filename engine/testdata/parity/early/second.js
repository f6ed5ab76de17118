export const RATE = 3;
export var legacy = 4;
export default [5];

export function withRate(amount) {
  return amount * RATE;
}
