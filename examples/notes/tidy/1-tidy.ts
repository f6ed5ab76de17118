import { LoggingAgent } from "@fstnetwork/loc-logic-sdk";
import { openNotes } from "../lib/notes";

const YEAR = 365 * 24 * 60 * 60 * 1000;

export async function run(): Promise<void> {
  const db = await openNotes();
  LoggingAgent.info(`removed ${await db.execute("DELETE FROM notes WHERE created < ?", [Date.now() - YEAR])} old notes`);
}
