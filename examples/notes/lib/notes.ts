// This folder has no logic, so it is no process.
import { DatabaseAgent } from "@fstnetwork/loc-logic-sdk";
import type { DatabaseClient } from "@fstnetwork/loc-logic-sdk";

export async function openNotes(): Promise<DatabaseClient> {
  const db = await DatabaseAgent.acquire("notes");
  await db.execute("CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, title TEXT NOT NULL, tags TEXT NOT NULL, created INTEGER NOT NULL)");
  return db;
}
