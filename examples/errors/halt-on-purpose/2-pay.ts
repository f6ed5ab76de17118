import { LoggingAgent } from "@fstnetwork/loc-logic-sdk";

export function run(): void {
  LoggingAgent.info("paying");
}

export function handleError(): void {
  LoggingAgent.info("not paying");
}
