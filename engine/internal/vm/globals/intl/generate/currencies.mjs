const alphabet = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const codes = alphabet.flatMap((a) => alphabet.flatMap((b) => alphabet.map((c) => a + b + c)));
const names = new Intl.DisplayNames("en", { type: "currency", fallback: "none" });

/** The codes of the currencies that ICU knows. */
export const currencies = codes.filter((code) => code === "XXX" || names.of(code));

export const unknownCurrency = "QQQ";
