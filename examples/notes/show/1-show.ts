import { ResultAgent } from "@fstnetwork/loc-logic-sdk";
import type { GenericContext } from "@fstnetwork/loc-logic-sdk";
import { openNotes } from "../lib/notes";

export async function run(ctx: GenericContext): Promise<void> {
  const id = Number((await ctx.payload()).http.request.params.id) || 0;
  const db = await openNotes();
  const note = await db.lookup("notes", { id }, { onNoMatch: () => null });
  if (note) ResultAgent.finalize(note);
  else ResultAgent.finalize({ error: "there is no such note" }).httpStatusCode(404);
}
