module.exports = {
  buffer: require("node:buffer"),
  crypto: require("crypto"),
  promises: require("timers/promises"),
  url: require("url"),
  util: require("util"),
};
