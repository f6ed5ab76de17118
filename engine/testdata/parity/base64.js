import { cases } from "./_cases.js";

const attempt = (convert) => (input) => {
  try {
    return convert(input);
  } catch (error) {
    return [error.name, error instanceof DOMException];
  }
};

export const run = cases({
  btoa: () => ["", "a", "ab", "abc", "\0\xff\xe9", null, undefined, 12.5, true, 7n, [1, 2]].map(attempt(btoa)),
  "btoa outside Latin-1": () => ["€", "a\u0100", "\ud800"].map(attempt(btoa)),
  "btoa of a Symbol": () => btoa(Symbol("a")),
  "btoa of nothing": () => btoa(),
  atob: () => ["", "YQ==", "YQ", "YWI=", "YWI", "AP/p", "YR==", null, 1234].map(attempt(atob)),
  "atob skips white space": () => [" Y Q = = ", "YW\r\nJj\t\f", "  "].map(attempt(atob)),
  "atob of bad input": () => ["Y", "YQ=", "YQ===", "====", "=", "YQ==YQ==", "Y=Q=", "-_-_", "é", "YWJj\v", undefined].map(attempt(atob)),
  "atob of nothing": () => atob(),
  "every byte": () => {
    const text = String.fromCharCode(...Array(256).keys());
    return [btoa(text), atob(btoa(text)) === text];
  },
});
