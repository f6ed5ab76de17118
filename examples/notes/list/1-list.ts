import { ResultAgent } from "@fstnetwork/loc-logic-sdk";
import { openNotes } from "../lib/notes";

export async function run(): Promise<void> {
  const db = await openNotes();
  ResultAgent.finalize((await db.query("SELECT id, title, tags FROM notes ORDER BY id DESC LIMIT 100")).rows);
}
