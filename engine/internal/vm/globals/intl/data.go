// Package intl formats dates, numbers and lists and compares strings as the Intl of Node.js 20 does.
//
// A locale or option that it does not implement is an error that names it. None is ignored.
package intl

import (
	"compress/gzip"
	"embed"
	"encoding/json"
	"sync"
)

//go:generate node generate/main.mjs /usr/share/zoneinfo/tzdata.zi

// files derive from the Unicode CLDR, under the licence in data/LICENSE.
//
//go:embed data/*.json.gz
var files embed.FS

// decoded holds the files that have been read, by name. Nothing changes them afterwards.
var decoded sync.Map

// load gives a data file. It can fail only if the file is wrong, which every test of it would show.
func load[T any](name string) *T {
	if value, ok := decoded.Load(name); ok {
		return value.(*T)
	}
	value := new(T)
	if err := decode(name, value); err != nil {
		panic(err)
	}
	decoded.Store(name, value)
	return value
}

func decode(name string, value any) error {
	file, err := files.Open("data/" + name + ".json.gz")
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	return json.NewDecoder(text).Decode(value)
}

type index struct {
	Locales        map[string]locale
	Alphabets      []string       // the locales whose alphabet is not the root's
	CurrencyDigits map[string]int // where it is not 2
}
