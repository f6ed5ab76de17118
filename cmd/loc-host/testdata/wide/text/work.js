import { answering, times } from "../_work.js";

const NAMES = ["Zoë Müller", "Łukasz Żak", "山田 太郎", "Ольга Петрова", "Ayşe Çelik 🌷"];

// Builds a table of names, sends it through UTF-8, and counts its words.
export const run = answering((lines) => {
  let table = "";
  for (const line of times(lines, (i) => `${i};${NAMES[i % 5]};Straße ${i % 97}`)) table = `${table}${line}\n`;
  const counts = new Map();
  for (const line of new TextDecoder().decode(new TextEncoder().encode(table)).trim().split("\n")) {
    for (const word of line.split(";")[1].normalize("NFC").toUpperCase().split(" ")) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return [...counts].sort(([a], [b]) => a.localeCompare(b, "en"));
});
