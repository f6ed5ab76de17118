import { EventAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";

export async function run(): Promise<void> {
  await EventAgent.emit([
    { labelName: "Order placed", sourceDID: "Ada", targetDID: "order-1" },
    { labelName: "Order packed", sourceDID: "order-1", targetDID: "parcel-7", meta: "2 kg" },
  ]);
  const orders = await EventAgent.search({ queries: [{ field: "label_name", type: "match", value: "order" }] });
  const packed = await EventAgent.searchWithPattern({
    sequences: [
      { conditions: [{ field: "label_name", op: "eq", value: "Order placed" }], sharedFields: ["target_digital_identity"] },
      { conditions: [{ field: "label_name", op: "eq", value: "Order packed" }], sharedFields: ["source_digital_identity"] },
    ],
    maxSpan: "1h",
  });
  ResultAgent.finalize({ events: orders.total, packed: packed.sequences.map((match) => match.joinKeys[0]) });
}
