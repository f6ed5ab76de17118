import { attempt } from "./_attempt.js";
import { cases } from "./_cases.js";

const names = ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
const parts = (url) => names.map((name) => url[name]);
const each = (label, inputs, test) => Object.fromEntries(inputs.map((input) => [`${label} ${JSON.stringify(input)}`, () => test(input)]));

const absolute = [
  "https://ann:p%40ss@Shop.Example:8443/a/./b/../c d?q=é&r='#top `", "HTTP://shop.example:80", "https://shop.example:0/", "http://shop.example:65536",
  "  https://shop\t.example/\n ", "http:shop.example", "http:\\\\shop.example\\a", "https://bücher.example/ü", "https://faß.example", "https://台灣.example",
  "http://xn--a.example", "http://a_b.example", "http://a b.example", "http://%41.example", "http://0xC0.0.513", "http://192.0.2.256", "http://192.+0.2.1",
  "http://[2001:DB8:0:0:0:0:0:1]:81", "http://[[2001:db8::1]]", "http://[2001:db8::1", "mailto:ann@shop.example?subject=a b", "data:text/plain,a b#c",
  "file:///C|/a/../b", "blob:https://shop.example/1", "postgres://u:p@db.example:5432/orders?ssl=1", "web+x:/.//p", "urn:isbn:1", "ws://shop.example:80/?#",
  "https://shop.example/%2e%2E/%zz", "https://shop.example/\ud800", "https://a@b@shop.example", "", "shop.example", "/a", "http://", "https://:1", "1a://b",
];
const relative = ["", "d", "../../../d", "/d", "//other.example", "?x", "#y", "https:d", "\\d", "ftp://other.example"];
const changes = [
  ["protocol", "http"], ["protocol", "web+x"], ["username", "a@b"], ["password", "é:"], ["host", "other.example:443"], ["host", "a b"], ["hostname", "ü.example"],
  ["port", "81x"], ["port", ""], ["port", 99999], ["pathname", "a b/../?#"], ["pathname", ""], ["search", "?a=#"], ["search", ""], ["search", "?"], ["hash", "#a b"],
  ["hash", ""], ["href", "ftp://other.example/?z=1"], ["href", "nothing"], ["origin", "x"],
];

export const run = cases({
  ...each("parse", absolute, (input) => parts(new URL(input))),
  ...each("resolve", relative, (input) => new URL(input, new URL("https://shop.example/a/b/c?q#h"))),
  ...each("set", changes, ([name, value]) => {
    const url = new URL("https://u:p@shop.example:8443/a?q=1#h");
    const { searchParams } = url;
    url[name] = value;
    return [parts(url), [...searchParams]];
  }),
  canParse: () => [URL.canParse("a:b"), URL.canParse("/a"), URL.canParse("/a", "https://shop.example"), URL.canParse("a:b", ""), attempt(() => URL.canParse())],
  error() {
    try {
      return new URL("nothing");
    } catch ({ name, message, code, input }) {
      return [name, message, code, input];
    }
  },
  "searchParams changes the URL"() {
    const url = new URL("https://shop.example/?b=~ &a=1#h");
    const seen = [url.href, url.searchParams === url.searchParams];
    url.searchParams.append("c", "é&");
    url.hash = "";
    seen.push(url.search);
    url.searchParams.sort();
    seen.push(`${url}`);
    for (const name of "abc") url.searchParams.delete(name);
    return [...seen, url];
  },
  subclass: () => new (class extends URL { get depth() { return this.pathname.split("/").length; } })("a:/b/c").depth,
  ...each("query", ["?a=1&a=2&b", "??a", "&&=&a==", "a+b=c%20%2B", "%=%4&%zz=%41", "a=%E4%B8&b=%FF%FE", "%EF%BB%BFa=é", "a;b=1"], (query) => {
    const params = new URLSearchParams(query);
    return [[...params], `${params}`, params.size];
  }),
  sources: () => [{ a: 1, b: [1, 2], c: undefined }, [["a", "*~!'()"]], new Map([[1, "\ud800"]]), new URLSearchParams("a=1"), 5, undefined, [["a"]], ["ab"], { a: Symbol() }]
    .map((init) => attempt(() => `${new URLSearchParams(init)}`)),
  methods() {
    const params = new URLSearchParams("a=1&b=2&a=3&c=&b=4");
    const seen = [params.get("a"), params.get("c"), params.get("z"), params.getAll("a"), params.has("a", "3"), params.has("a", 2)];
    params.set("a", 9);
    params.set("d", null);
    params.delete("b", "2");
    params.forEach((value, name) => seen.push(name + value));
    return [seen, [...params.keys()], [...params.values()], attempt(() => params.append("a")), attempt(() => params.get())];
  },
  "sort is stable, by code units"() {
    const params = new URLSearchParams("\uffff=1&z=2&😀=3&z=1&Z=0");
    params.sort();
    return [...params];
  },
  "iteration is live"() {
    const params = new URLSearchParams("a&b&c&d");
    for (const [name] of params) params.delete(name);
    return `${params}`;
  },
});
