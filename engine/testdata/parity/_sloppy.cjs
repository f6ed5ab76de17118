/* oxlint-disable no-unused-vars */
exports.aliased = function (a) {
  a = 2;
  return arguments[0];
};
exports.receiver = function () {
  return typeof this;
};
exports.frozen = () => (Object.freeze({ a: 1 }).a = 2);
exports.undeclared = () => {
  leaked = 1; // oxlint-disable-line no-undef
  return [globalThis.leaked, delete globalThis.leaked];
};
exports.inBlock = () => {
  {
    function inner() {}
  }
  return typeof inner;
};
exports.strictInside = function () {
  "use strict";
  return typeof this;
};
exports.strict = require("./_strict.cjs");
