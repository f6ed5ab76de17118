/** A throw that is meant: the request is wrong, not the code. */
export class Refusal extends Error {
  override name = "Refusal";
}
