/** The request is at fault, so the caller may read the message. */
export class BadRequest extends Error {}
