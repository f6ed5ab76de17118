interface Native {
  encode(text: string): Uint8Array;
  decode(bytes: ArrayBuffer | ArrayBufferView): string;
}

export default function (native: Native) {
  return { Deno: { core: { encode: native.encode, decode: native.decode } } };
}
