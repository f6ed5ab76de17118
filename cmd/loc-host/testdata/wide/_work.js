import { ResultAgent } from "@fstnetwork/loc-logic-sdk";

/** Gives a run that answers what the work makes of the payload, which is its size. */
export const answering = (work) => async (ctx) => {
  const { http } = await ctx.payload();
  ResultAgent.finalize(await work(Number(new TextDecoder().decode(http.request.data))));
};

export const times = (length, make) => Array.from({ length }, (_, i) => make(i));
