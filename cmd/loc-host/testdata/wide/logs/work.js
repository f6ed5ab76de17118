import { LoggingAgent } from "@fstnetwork/loc-logic-sdk";
import { answering } from "../_work.js";

export const run = answering((lines) => {
  for (let i = 0; i < lines; i++) LoggingAgent.info(i % 2 ? `row ${i} is stored` : { row: i, stored: true });
  return lines;
});
