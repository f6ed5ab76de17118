import { FileStorageAgent, ResultAgent, type FileStorageAgentClient } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  const drop = await FileStorageAgent.acquire("drop");
  const names = (await drop.list("inbox")).filter(({ type }) => type === "file").map(({ name }) => name);
  const totals = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await totalOf(drop, name)])));
  await drop.simplePut("out/totals.json", JSON.stringify(totals), { ensureDir: true });
  ResultAgent.finalize(totals);
}

async function totalOf(drop: FileStorageAgentClient, name: string): Promise<number> {
  const [, ...lines] = new TextDecoder().decode(await drop.simpleGet(`inbox/${name}`)).trim().split("\n");
  const total = lines.reduce((sum, line) => sum + Number(line.split(",")[1]), 0);
  if (Number.isNaN(total)) throw new Error(`${name} has a line with no amount`);
  return total;
}
