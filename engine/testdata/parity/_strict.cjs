"use strict";

module.exports = () => (Object.freeze({ a: 1 }).a = 2);
