package form_test

import (
	"maps"
	"net/url"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/engine/internal/vm/globals/form"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestEscapedTextReadsBack(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		escaped := string(form.AppendEscaped(nil, text))
		if got := form.EscapedLen(text); got != len(escaped) {
			t.Errorf("EscapedLen is %d for %q", got, escaped)
		}
		if got, err := url.QueryUnescape(escaped); got != text {
			t.Errorf("net/url reads %q as %q: %v", escaped, got, err)
		}
		if got := maps.Collect(form.Pairs(escaped + "=" + escaped)); !maps.Equal(got, map[string]string{text: text}) {
			t.Errorf("Pairs reads %q as %q", escaped, got)
		}
	})
}
