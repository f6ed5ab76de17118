package engine_test

import "testing"

func TestIntlNamesWhatItDoesNotImplement(t *testing.T) {
	for code, want := range map[string]string{
		`(1).toLocaleString("de-u-nu-arab")`:                 `the numbering system "arab"`,
		`Intl.getCanonicalLocales("en-US-posix")`:            `the locale "en-US-posix"`,
		`Intl.getCanonicalLocales("ru-SU")`:                  `the locale "ru-SU"`,
		`new Intl.Locale("en-u-fw-mon").weekInfo`:            `the week of the locale`,
		`Intl.Collator({ length: 2 ** 40 })`:                 `more than 1000 locales`,
		`"𠮷".localeCompare("a")`:                             `sorting by the character U+20BB7`,
		`Intl.NumberFormat().format("0." + "1".repeat(2e6))`: `a number of more than`,

		`Intl.DateTimeFormat("en", { calendar: "roc" }).format(0)`:                                                            `the calendar "roc"`,
		`new Date("1500-01-01").toLocaleDateString("th")`:                                                                     `the calendar "buddhist"`,
		`new Date("2500-01-01").toLocaleDateString("fa")`:                                                                     `the calendar "persian"`,
		`Intl.DateTimeFormat("en", { dayPeriod: "long" })`:                                                                    `the option dayPeriod`,
		`Intl.DateTimeFormat("en", { timeZoneName: "longGeneric" })`:                                                          `the option timeZoneName: "longGeneric"`,
		`Intl.DateTimeFormat("en", { timeZone: "Mars" })`:                                                                     `the time zone "Mars"`,
		`Intl.DateTimeFormat("en", { fractionalSecondDigits: 2 })`:                                                            `the option fractionalSecondDigits`,
		`Intl.DateTimeFormat("en", { hour: "numeric", second: "numeric" })`:                                                   `the options hour and second`,
		`Intl.DateTimeFormat("de-CH", { weekday: "short", era: "short", year: "numeric", month: "numeric", day: "numeric" })`: `this combination of weekday, era`,

		`Intl.NumberFormat("en", { notation: "scientific" })`:                `the option notation: "scientific"`,
		`Intl.NumberFormat("en", { notation: "compact", style: "percent" })`: `the option notation: "compact"`,
		`Intl.NumberFormat("en", { style: "unit", unit: "gram-per-acre" })`:  `the option unit: "gram-per-acre"`,
		`Intl.NumberFormat("en", { roundingPriority: "morePrecision" })`:     `the option roundingPriority: "morePrecision"`,

		`new Intl.PluralRules("en", { roundingMode: "floor" })`: `the option roundingMode: "floor"`,

		`new Date().toLocaleString("lag")`:     `dates in the locale "lag"`,
		`new Intl.RelativeTimeFormat("za-CN")`: `dates in the locale "za-CN"`,

		`Intl.Collator("en", { collation: "emoji" })`: `the collation "emoji"`,
	} {
		t.Run(code, func(t *testing.T) {
			wantError(t, logic("return "+code).run(t), "RangeError: Intl: "+want)
		})
	}
}

func TestIntlLetsCodeDetectWhatItLacks(t *testing.T) {
	task := logic(`return [
		typeof Intl.Segmenter, typeof new Intl.PluralRules().selectRange, typeof Intl.DateTimeFormat().formatRange,
	]`).run(t)
	wantResult(t, task, `["undefined","undefined","undefined"]`)
}

// luxon drops a tag's keywords if the constructor throws, and would then write a Gregorian date.
func TestIntlRefusesACalendarOnlyWhenItFormats(t *testing.T) {
	task := logic(`return Intl.DateTimeFormat("en-u-ca-hebrew").resolvedOptions().calendar`).run(t)
	wantResult(t, task, `"hebrew"`)
}

func TestIntlResolvesOnlyTheFieldsThatItShows(t *testing.T) {
	task := logic(`return Intl.DateTimeFormat("es", { year: "numeric", month: "long", timeZone: "UTC" }).resolvedOptions()`).run(t)
	wantResult(t, task, `{"locale":"es","calendar":"gregory","numberingSystem":"latn","timeZone":"UTC","year":"numeric","month":"long"}`)
}
