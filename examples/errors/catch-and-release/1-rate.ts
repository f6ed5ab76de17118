import { DatabaseAgent, LoggingAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";
import type { RailwayError } from "@fstnetwork/loc-logic-sdk";

const USUAL_RATE = 1.1;

// An error that is caught does not switch the railway.
export async function run(): Promise<void> {
  const db = await DatabaseAgent.acquire("rates");
  try {
    const { rows } = await db.query("SELECT rate FROM rates WHERE currency = ?", ["USD"]);
    ResultAgent.finalize({ rate: rows[0].rate, estimated: false });
  } catch (error) {
    // Recover only from what was expected. A mistake in the lines above should still fail the task.
    if ((error as RailwayError).agent !== "database") throw error;
    LoggingAgent.warn(error);
    ResultAgent.finalize({ rate: USUAL_RATE, estimated: true });
  } finally {
    // The host would do this when the logic ends. Doing it here frees the connection sooner.
    await db.release();
  }
}
