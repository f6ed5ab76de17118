export let count = 0;
export const increase = () => ++count;
export { increase as "café, please" };
export default class Named {
  again = () => Named;
}
export class Static {
  static known = this.name;
}
