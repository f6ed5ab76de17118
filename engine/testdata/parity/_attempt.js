// Gives what the function returns, or the name of the error that it throws.
export function attempt(test) {
  try {
    return test();
  } catch (error) {
    return `threw ${error.name}`;
  }
}
