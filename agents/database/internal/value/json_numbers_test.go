package value

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestNumberInJSONIsAStringOnlyIfItWouldChange(t *testing.T) {
	numbers := rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?`)
	testenv.Check(t, func(t *rapid.T) {
		number := numbers.Draw(t, "number")
		text := rapid.String().Draw(t, "text") + `\"` + number
		quoted, _ := json.Marshal(text)
		var got []any
		if err := json.Unmarshal(decodeJSON([]byte("["+string(quoted)+", "+number+"]")).(json.RawMessage), &got); err != nil {
			t.Fatal(err)
		}
		nearest, _ := strconv.ParseFloat(number, 64)
		exact, _ := new(big.Rat).SetString(number)
		printed, finite := new(big.Rat).SetString(strconv.FormatFloat(nearest, 'g', -1, 64))
		unsafe := !strings.ContainsAny(number, ".eE") && math.Abs(nearest) > maxSafeInteger
		var want any = nearest
		if !finite || unsafe || printed.Cmp(exact) != 0 {
			want = number
		}
		if got[0] != text || got[1] != want {
			t.Fatalf("got %#v, want %q and %#v", got, text, want)
		}
	})
}
