function read() {
  return [() => LIMIT, () => empty, () => Shape.name, () => hoisted].map((use) => {
    try {
      return use();
    } catch (error) {
      return error.name;
    }
  });
}

exports.before = read();
const LIMIT = 1;
let empty; // oxlint-disable-line no-unassigned-vars
class Shape {}
var hoisted = 2;
exports.after = read();
