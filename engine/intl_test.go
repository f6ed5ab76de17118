package engine_test

import "testing"

func TestIntlNamesWhatItDoesNotImplement(t *testing.T) {
	for code, want := range map[string]string{
		`(1).toLocaleString("ar-EG")`:                        `the locale "ar-EG"`,
		`(1).toLocaleString(["ru", "en"])`:                   `the locale "ru"`,
		`(1).toLocaleString("en-u-nu-arab")`:                 `the locale "en-u-nu-arab"`,
		`"a".localeCompare("b", "en-u-kn")`:                  `the locale "en-u-kn"`,
		`"I".toLocaleLowerCase("lt")`:                        `changing case in the locale "lt"`,
		`Intl.getCanonicalLocales("iw")`:                     `the locale "iw"`,
		`Intl.getCanonicalLocales("de-1996")`:                `the locale "de-1996"`,
		`Intl.Collator({ length: 2 ** 40 })`:                 `more than 1000 locales`,
		`"𠮷".localeCompare("a")`:                             `sorting by the character U+20BB7`,
		`Intl.NumberFormat().format("0." + "1".repeat(2e6))`: `a number of more than`,

		`Intl.DateTimeFormat("en", { calendar: "roc" })`:                                                                      `the option calendar: "roc"`,
		`Intl.DateTimeFormat("en", { numberingSystem: "thai" })`:                                                              `the option numberingSystem: "thai"`,
		`Intl.DateTimeFormat("en", { dayPeriod: "long" })`:                                                                    `the option dayPeriod`,
		`Intl.DateTimeFormat("en", { timeZoneName: "longGeneric" })`:                                                          `the option timeZoneName: "longGeneric"`,
		`Intl.DateTimeFormat("en", { timeZone: "PST" })`:                                                                      `the time zone "PST"`,
		`Intl.DateTimeFormat("en", { fractionalSecondDigits: 2 })`:                                                            `the option fractionalSecondDigits`,
		`Intl.DateTimeFormat("en", { hour: "numeric", second: "numeric" })`:                                                   `the options hour and second`,
		`Intl.DateTimeFormat("de-CH", { weekday: "short", era: "short", year: "numeric", month: "numeric", day: "numeric" })`: `this combination of weekday, era`,

		`Intl.NumberFormat("en", { notation: "compact" })`:               `the option notation: "compact"`,
		`Intl.NumberFormat("en", { style: "unit", unit: "meter" })`:      `the option unit: "meter"`,
		`Intl.NumberFormat("en", { currencyDisplay: "name" })`:           `the option currencyDisplay: "name"`,
		`Intl.NumberFormat("en", { roundingIncrement: 5 })`:              `the option roundingIncrement: 5`,
		`Intl.NumberFormat("en", { roundingPriority: "morePrecision" })`: `the option roundingPriority: "morePrecision"`,

		`new Intl.RelativeTimeFormat("ru")`:                              `the locale "ru"`,
		`new Intl.RelativeTimeFormat("en", { numberingSystem: "arab" })`: `the option numberingSystem: "arab"`,
		`new Intl.ListFormat("he")`:                                      `the locale "he"`,
		`new Intl.PluralRules("ar")`:                                     `the locale "ar"`,
		`new Intl.PluralRules("en", { roundingMode: "floor" })`:          `the option roundingMode: "floor"`,

		`Intl.Collator("en", { usage: "search" })`:         `the option usage: "search"`,
		`Intl.Collator("de", { collation: "phonebk" })`:    `the option collation`,
		`Intl.Collator("en", { caseFirst: "upper" })`:      `the option caseFirst: "upper"`,
		`Intl.Collator("en", { ignorePunctuation: true })`: `the option ignorePunctuation`,
	} {
		t.Run(code, func(t *testing.T) {
			wantError(t, logic("return "+code).run(t), "RangeError: Intl: "+want)
		})
	}
}

func TestIntlLetsCodeDetectWhatItLacks(t *testing.T) {
	task := logic(`return [
		typeof Intl.Segmenter, typeof new Intl.PluralRules().selectRange, typeof Intl.DateTimeFormat().formatRange,
		Intl.NumberFormat.supportedLocalesOf(["ru", "de", "de-u-nu-arab"]),
	]`).run(t)
	wantResult(t, task, `["undefined","undefined","undefined",["de"]]`)
}

func TestIntlResolvesOnlyTheFieldsThatItShows(t *testing.T) {
	task := logic(`return Intl.DateTimeFormat("es", { year: "numeric", month: "long", timeZone: "UTC" }).resolvedOptions()`).run(t)
	wantResult(t, task, `{"locale":"es","calendar":"gregory","numberingSystem":"latn","timeZone":"UTC","year":"numeric","month":"long"}`)
}
