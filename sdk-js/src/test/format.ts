import { Asymmetric, bytesOf, keysOf, kindOf, tagOf } from "./values";

/** Writes a value with one line for each member, and keys in order, so that two can be compared by line. */
export function format(value: unknown): string {
  return write(value, "", []);
}

/** Writes a value on one line, cut off if it is long. */
export function inline(value: unknown): string {
  const text = format(value).replace(/,\n *(?=[\]}])/g, "").replace(/,\n */g, ", ").replace(/\n */g, "");
  return text.length > 500 ? `${text.slice(0, 500)}…` : text;
}

function write(value: any, margin: string, outer: unknown[]): string {
  if (value instanceof Asymmetric) return value.description;
  const plain = atom(value);
  if (plain !== undefined) return plain;
  if (outer.includes(value)) return "[Circular]";

  const inner = `${margin}  `;
  outer.push(value);
  const [open, members, close] = parts(value, (member) => write(member, inner, outer));
  outer.pop();
  return members.length === 0 ? open + close : `${open}\n${inner}${members.join(`,\n${inner}`)},\n${margin}${close}`;
}

/** Gives the text of a value that has no members. */
function atom(value: any): string | undefined {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "object" || value === null) return String(value);
  switch (kindOf(value)) {
    case "Date":
      return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
    case "RegExp":
      return String(value);
    case "Boxed":
      return `[${value.constructor.name}: ${atom(value.valueOf())}]`;
    case "Promise":
    case "Opaque":
      return `[${tagOf(value)}]`;
    case "URL":
      return `[URL: ${value.href}]`;
    case "Error":
      return `[${value.name}: ${JSON.stringify(value.message).slice(1, -1)}${value.cause === undefined ? "" : `, cause: ${causeText(value.cause)}`}]`;
  }
  return undefined;
}

/** It goes one level deep, as causes may form a cycle. */
function causeText(cause: unknown): string {
  return cause instanceof Error ? `${cause.name}: ${JSON.stringify(cause.message)}` : (atom(cause) ?? "…");
}

function parts(value: any, member: (value: unknown) => string): [open: string, members: string[], close: string] {
  const name = Object.getPrototypeOf(value)?.constructor?.name;
  const label = !name || name === "Object" || name === "Array" ? "" : `${name} `;
  switch (kindOf(value)) {
    case "Map":
      return [`${label}{`, Array.from(value as Map<unknown, unknown>, ([key, item]) => `${member(key)} => ${member(item)}`), "}"];
    case "Buffer":
      return parts(bytesOf(value), member);
    case "Object":
      return [`${label}{`, keysOf(value).map((key) => `${keyText(key)}: ${member(value[key])}`).sort(), "}"];
    default:
      return [`${label}[`, Array.from(value as unknown[], member), "]"];
  }
}

function keyText(key: string | symbol): string {
  return typeof key === "string" && !/^[A-Za-z_$][\w$]*$/.test(key) ? JSON.stringify(key) : String(key);
}
