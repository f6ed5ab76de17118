import { LoggingAgent as log, SessionStorageAgent as session } from "@fstnetwork/loc-logic-sdk";

const ADDRESS = /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/;

export async function run() {
  const { id, buyer, items } = await session.get("cart");
  if (!ADDRESS.test(buyer.email)) throw new TypeError(`${id} has no address to write to`);
  for (const { code, count } of items) {
    if (!(Number.isInteger(count) && count > 0)) throw new RangeError(`${id} asks for ${count} of ${code}`);
  }
}

export async function handleError(_ctx, { message }) {
  log.error(message);
}
