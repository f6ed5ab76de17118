interface Native {
  machine(): [system: string, architecture: string, cores: number];
}

export default function (native: Native) {
  const [system, architecture, cores] = native.machine();
  const platforms: Record<string, string | undefined> = {
    darwin: "MacIntel",
    linux: `Linux ${architecture === "x64" ? "x86_64" : architecture}`,
    win32: "Win32",
  };
  const languages = Object.freeze(["en-US"]);

  class Navigator {
    constructor() {
      throw new TypeError("Illegal constructor");
    }

    get hardwareConcurrency(): number { return cores; }
    get language(): string { return languages[0]; }
    get languages(): readonly string[] { return languages; }
    get platform(): string { return platforms[system] ?? `${system} ${architecture}`; }
    get userAgent(): string { return "Node.js/22"; }
  }

  for (const name of ["hardwareConcurrency", "language", "languages", "platform", "userAgent"]) {
    Object.defineProperty(Navigator.prototype, name, { enumerable: true });
  }
  return { Navigator, navigator: Object.create(Navigator.prototype) };
}
