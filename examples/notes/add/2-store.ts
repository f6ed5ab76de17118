import { SessionStorageAgent } from "@fstnetwork/loc-logic-sdk";
import { openNotes } from "../lib/notes";

export async function run(): Promise<void> {
  const { title, tags } = (await SessionStorageAgent.get("note")) as Record<string, string>;
  const db = await openNotes();
  const { rows } = await db.query("INSERT INTO notes (title, tags, created) VALUES (?, ?, ?) RETURNING id, title, tags", [title, tags, Date.now()]);
  await SessionStorageAgent.putJson("note", rows[0]);
}
