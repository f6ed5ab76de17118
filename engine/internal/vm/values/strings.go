package values

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
)

// A JavaScript string may hold half a surrogate pair, which UTF-8 cannot. In Go such a half takes
// the three bytes that UTF-8 would give it if it could, as in WTF-8, so that nothing is lost.

// String gives a JavaScript string in WTF-8.
func String(value goja.Value) string {
	text := value.String()
	units, ok := value.(goja.String)
	if !ok || !strings.Contains(text, "\uFFFD") {
		return text
	}
	bytes := make([]byte, 0, len(text))
	for i, length := 0, units.Length(); i < length; i++ {
		r := rune(units.CharAt(i))
		if i+1 < length {
			if pair := utf16.DecodeRune(r, rune(units.CharAt(i+1))); pair != utf8.RuneError {
				r = pair
				i++
			}
		}
		bytes = appendRune(bytes, r)
	}
	return string(bytes)
}

// FromString is the reverse of [String].
func (b *Bridge) FromString(text string) goja.Value {
	if !hasSurrogate(text) {
		return b.ToValue(text)
	}
	units := make([]uint16, 0, len(text))
	for len(text) > 0 {
		r, size := decodeRune(text)
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
		text = text[size:]
	}
	return goja.StringFromUTF16(units)
}

// EscapeHalves writes each half of a surrogate pair as \uXXXX.
func EscapeHalves(text string) string {
	if !hasSurrogate(text) {
		return text
	}
	var escaped []byte
	for len(text) > 0 {
		r, size := decodeRune(text)
		if utf16.IsSurrogate(r) {
			escaped = appendEscape(escaped, r)
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}

const surrogateLead = 0xED

func hasSurrogate(text string) bool {
	return strings.IndexByte(text, surrogateLead) >= 0 && !utf8.ValidString(text)
}

func appendRune(bytes []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(bytes, surrogateLead, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
	}
	return utf8.AppendRune(bytes, r)
}

func decodeRune(text string) (r rune, size int) {
	if len(text) >= 3 && text[0] == surrogateLead && text[1]&0xE0 == 0xA0 && text[2]&0xC0 == 0x80 {
		return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(text)
}

// Keys lists an object's own enumerable keys, in WTF-8.
func (b *Bridge) Keys(object *goja.Object) []string {
	keys := object.Keys()
	for _, key := range keys {
		if strings.Contains(key, "\uFFFD") {
			exact := b.Call(b.Global("Object").Get("keys"), nil, object).(*goja.Object)
			for i := range keys {
				keys[i] = String(exact.GetIdx(int64(i)))
			}
			break
		}
	}
	return keys
}

// Property reads the property whose key is in WTF-8.
func (b *Bridge) Property(object *goja.Object, key string) goja.Value {
	if hasSurrogate(key) {
		return b.Call(b.Global("Reflect").Get("get"), nil, object, b.FromString(key))
	}
	return OrUndefined(object.Get(key))
}
