package ledger_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

// FuzzJournal overwrites any part of a journal with any bytes. A run that resumes from it must end
// with the outputs of an unbroken one.
func FuzzJournal(f *testing.F) {
	order, dir := []int{3, 1, 2, 6, 5, 4}, f.TempDir()
	want := record(dir, order)
	whole := must.Get(os.ReadFile(filepath.Join(dir, ".progress", "journal")))
	f.Add(uint16(0), []byte{0})
	f.Add(uint16(34), []byte{0xff, 0xff, 0xff, 0xff})
	f.Add(uint16(len(whole)), make([]byte, 64))
	f.Fuzz(func(t *testing.T, at uint16, rubbish []byte) {
		start := min(int(at), len(whole))
		damaged := slices.Concat(whole[:start], rubbish, whole[min(start+len(rubbish), len(whole)):])
		must.Do(os.WriteFile(filepath.Join(dir, ".progress", "journal"), damaged, 0o600))
		if got := record(dir, order); got != want {
			t.Fatalf("the outputs are:\n%s", got)
		}
	})
}
