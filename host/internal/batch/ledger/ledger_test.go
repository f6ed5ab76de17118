package ledger_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/host/internal/batch/inputs"
	"github.com/loc-host/loc-host/host/internal/batch/ledger"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// record finishes the inputs that have no outcome yet, in the given order, and gives the outputs.
// Every third input fails.
func record(dir string, order []int) string {
	folder := must.Get(ledger.Open(dir, true))
	defer folder.Close()
	book := must.Get(folder.Ledger(inputs.Frame{Extension: ".json", Head: "[", Between: ",", Tail: "]"}))
	defer book.Close()
	for _, n := range order {
		line := ledger.Line{Index: int64(n), Result: json.RawMessage(fmt.Sprint(n))}
		if n%3 == 0 {
			line = ledger.HostLine(line.Index, nil, "Error", fmt.Sprint("number ", n))
		}
		if !book.IsDone(line.Index) {
			must.Do(book.Start(line.Index))
			must.Do(book.Finish(line, fmt.Append(nil, n)))
		}
	}
	summary := must.Get(book.Complete(ledger.Threshold{}))
	return string(summary.JSON()) + string(must.Get(os.ReadFile(filepath.Join(dir, "results.jsonl")))) + string(must.Get(os.ReadFile(filepath.Join(dir, "failed.json"))))
}

func TestOutputsDependOnNeitherOrderNorDamage(t *testing.T) {
	inOrder := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	want := record(t.TempDir(), inOrder)
	if !strings.HasSuffix(want, `{"index":10,"status":"OK","result":10}`+"\n[3,6,9]") {
		t.Fatalf("the outputs are:\n%s", want)
	}
	testenv.Check(t, func(r *rapid.T) {
		dir := t.TempDir()
		order := rapid.Permutation(inOrder)
		record(dir, order.Draw(r, "first order"))

		journal := must.Get(os.ReadFile(filepath.Join(dir, ".progress", "journal")))
		journal = journal[:rapid.IntRange(0, len(journal)).Draw(r, "cut")]
		journal = append(journal, rapid.SliceOf(rapid.Byte()).Draw(r, "rubbish")...)
		must.Do(os.WriteFile(filepath.Join(dir, ".progress", "journal"), journal, 0o600))

		if got := record(dir, order.Draw(r, "second order")); got != want {
			r.Fatalf("the outputs are:\n%s", got)
		}
	})
}

func TestTheThresholdIsExact(t *testing.T) {
	for _, test := range []struct {
		failed, total int64
		percent       string
		passed        bool
	}{
		{5, 100, "5", true}, {51, 1000, "5", false}, {7, 100, "7%", true}, {1, 1000, "0.1", true}, {29, 100, "29", true},
		{1, 3, "33.333333333333333333", false}, {0, 0, "0", true}, {1, 1e12, "0", false},
	} {
		var threshold ledger.Threshold
		must.Do(threshold.Set(test.percent))
		if got := (ledger.Summary{Failed: test.failed, Total: test.total}).Judge(threshold); got.Passed != test.passed {
			t.Errorf("%+v gave %+v", test, got)
		}
	}
}

func TestAFolderOfANewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	record(dir, []int{1})
	must.Do(os.WriteFile(filepath.Join(dir, ".progress", "state.json"), []byte(`{"version": 2}`), 0o600))
	if _, err := ledger.Open(dir, true); err == nil || !strings.Contains(err.Error(), "another version") {
		t.Errorf("got %v", err)
	}
}
