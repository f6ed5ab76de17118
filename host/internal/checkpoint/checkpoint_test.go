package checkpoint_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/checkpoint"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestThePartsGiveEachCheckpointBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []any{nil, "", "a\n\xed\xa0\x80", []byte{}, []byte("a\n"), json.RawMessage(`"a"`), json.RawMessage(`[1]`)}
	results := []json.RawMessage{nil, json.RawMessage(`1`), json.RawMessage(`{}`)}
	var written, read checkpoint.Parts
	for place := range 500 {
		want := &engine.Checkpoint{Place: place, Session: map[string]any{}, Result: results[random.IntN(len(results))]}
		for _, key := range []string{"", "a", "\n\xff"} {
			if value := values[random.IntN(len(values))]; value != nil {
				want.Session[key] = value
			}
		}
		if got := must.Get(read.Decode(must.Get(written.Encode(want)))); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v\nwant %#v", got, want)
		}
	}
}

func TestAValueThatHasNotChangedIsNotWrittenAgain(t *testing.T) {
	large := strings.Repeat("1", 1<<20)
	var parts checkpoint.Parts
	for place := range 10 {
		must.Get(parts.Encode(&engine.Checkpoint{Place: place, Session: map[string]any{"a": large, "b": []byte(large)}, Result: []byte(large)}))
	}
	if parts.Size > 3<<20+2000 {
		t.Errorf("the parts have %d bytes", parts.Size)
	}
}
