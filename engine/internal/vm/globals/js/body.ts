import type { BlobExports } from "./blob.ts";
import type { FormBodyExports } from "./form-body.ts";

interface Native {
  join(parts: (string | BufferSource)[]): Uint8Array;
  blob(): BlobExports;
  forms(): FormBodyExports;
}

export interface BodyExports {
  /** What Request and Response share. It gives the headers the content's type, unless they have one. */
  Body: new (content: unknown, headers: Headers) => Body & { readonly headers: Headers };
  /** Gives a body's own bytes, or throws if it was read. With `consume`, it counts as read from then on. */
  contentOf(body: Body, consume: boolean): Uint8Array | null;
  /** Makes the bytes a body's own, without copying them. */
  adopt(body: Body, bytes: Uint8Array): void;
}

export default function (native: Native) {
  const noStreams = "streams are not available in logic";
  let contentOf!: (body: Body, consume: boolean) => Uint8Array | null;
  let adopt!: (body: Body, bytes: Uint8Array) => void;

  /** Goes by the tag, so as not to load the classes that the content is not. */
  function extract(content: any): [bytes: Uint8Array, type: string] {
    if (content instanceof ArrayBuffer || ArrayBuffer.isView(content)) return [native.join([content as BufferSource]), ""];
    switch (content[Symbol.toStringTag]) {
      case "Blob":
      case "File":
        return [native.blob().bytesOf(content).slice(), content.type];
      case "FormData":
        return extract(native.forms().encode(content));
      case "URLSearchParams":
        return [native.join([`${content}`]), "application/x-www-form-urlencoded;charset=UTF-8"];
    }
    if (content.getReader || content[Symbol.asyncIterator ?? Symbol.for("Symbol.asyncIterator")]) {
      throw new TypeError(`${noStreams}: give the body as a string, bytes, a Blob, FormData or URLSearchParams`);
    }
    return [native.join([`${content}`]), "text/plain;charset=UTF-8"];
  }

  class Body {
    #headers: Headers;
    #bytes: Uint8Array | null = null;
    #used = false;

    static {
      contentOf = (body, consume) => {
        if (body.#used) throw new TypeError("Body is unusable: Body has already been read");
        body.#used = consume && body.#bytes !== null;
        return body.#bytes;
      };
      adopt = (body, bytes) => void (body.#bytes = bytes);
    }

    constructor(content: unknown, headers: Headers) {
      this.#headers = headers;
      if (content === undefined || content === null) return;
      const [bytes, type] = extract(content);
      this.#bytes = bytes;
      if (type && !headers.has("content-type")) headers.set("content-type", type);
    }

    get headers(): Headers { return this.#headers; }
    get bodyUsed(): boolean { return this.#used; }

    get body(): null {
      if (this.#bytes === null) return null;
      throw new TypeError(`${noStreams}: read the body with text(), json(), bytes(), arrayBuffer(), blob() or formData()`);
    }

    async text(): Promise<string> {
      return new TextDecoder().decode(this.#consume());
    }

    async json(): Promise<unknown> {
      return JSON.parse(new TextDecoder().decode(this.#consume()));
    }

    async bytes(): Promise<Uint8Array> {
      return this.#consume();
    }

    async arrayBuffer(): Promise<ArrayBuffer> {
      return this.#consume().buffer;
    }

    async blob(): Promise<Blob> {
      return new Blob([this.#consume()], { type: this.#headers.get("content-type")?.replace(/\s*;\s*/g, ";") });
    }

    async formData(): Promise<FormData> {
      return native.forms().decode(this.#consume(), this.#headers.get("content-type") ?? "");
    }

    /** For the SDK's HttpAgent, which must reach the host before it awaits, while its caller is on the stack. */
    [Symbol.for("loc-host.content")](): Uint8Array {
      return this.#consume();
    }

    #consume(): Uint8Array {
      return contentOf(this, true) ?? new Uint8Array();
    }
  }

  return { Body, contentOf, adopt };
}
