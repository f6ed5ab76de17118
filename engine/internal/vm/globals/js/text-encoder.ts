interface Native {
  encode(text: string): Uint8Array;
  encodeInto(text: string, destination: Uint8Array): { read: number; written: number };
}

export default function (native: Native) {
  class TextEncoder {
    get encoding(): string {
      return "utf-8";
    }

    encode(text: string = ""): Uint8Array {
      return native.encode(text);
    }

    encodeInto(text: string, destination: Uint8Array): { read: number; written: number } {
      return native.encodeInto(text, destination);
    }
  }
  return { TextEncoder };
}
