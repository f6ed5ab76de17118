type Bytes = ArrayBuffer | ArrayBufferView;
type Stream = (chunk: Bytes, last: boolean) => string;

interface Native {
  decodeUTF8(bytes: Bytes): string | undefined;
  encodingName(label: string): string;
  newDecoder(encoding: string, fatal: boolean): Stream;
}

export default function (native: Native) {
  class TextDecoder {
    declare readonly encoding: string;
    declare readonly fatal: boolean;
    declare readonly ignoreBOM: boolean;
    /** The stream that is being decoded, and whether it has given any text yet. */
    declare private _stream?: { decode: Stream; started: boolean };

    constructor(label?: string, options?: { fatal?: boolean; ignoreBOM?: boolean }) {
      this.encoding = label === undefined || label === "utf-8" ? "utf-8" : native.encodingName(label);
      this.fatal = !!options?.fatal;
      this.ignoreBOM = !!options?.ignoreBOM;
    }

    decode(bytes: Bytes = new Uint8Array(), options?: { stream?: boolean }): string {
      const last = !options?.stream;
      if (last && !this._stream && this.encoding === "utf-8" && !this.ignoreBOM) {
        const text = native.decodeUTF8(bytes);
        if (text !== undefined) return text;
      }
      const stream = this._stream ?? { decode: native.newDecoder(this.encoding, this.fatal), started: false };
      delete this._stream;
      const text = stream.decode(bytes, last);
      const skipMark = !stream.started && !this.ignoreBOM && text[0] === "\ufeff";
      stream.started ||= text !== "";
      if (!last) this._stream = stream;
      return skipMark ? text.slice(1) : text;
    }
  }
  return { TextDecoder };
}
