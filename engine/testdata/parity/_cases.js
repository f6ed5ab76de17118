// Gives a run that prints each case's value as JSON, or the name of the error that it threw.
export function cases(all) {
  return async () => {
    for (const [name, test] of Object.entries(all)) {
      try {
        console.log(`${name}: ${JSON.stringify(await test())}`);
      } catch (error) {
        console.log(`${name}: threw ${error.name}`);
      }
    }
  };
}
