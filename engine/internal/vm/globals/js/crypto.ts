interface Native {
  getRandomValues<T extends ArrayBufferView>(array: T): T;
  randomUUID(): string;
  subtle(): object;
}

export default function (native: Native) {
  const crypto = {
    getRandomValues: native.getRandomValues,
    randomUUID: native.randomUUID,
    get subtle(): object {
      return native.subtle();
    },
    [Symbol.toStringTag]: "Crypto",
  };
  return { crypto };
}
