/** Gives the request's body, parsed as JSON. */
export async function body(ctx) {
  const payload = await ctx.payload();
  return JSON.parse(new TextDecoder().decode(new Uint8Array(payload.http.request.data)));
}
