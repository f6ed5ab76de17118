package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestCheckRaisesNoFalseAlarm(t *testing.T) {
	t.Parallel()
	for dir, want := range map[string]string{
		"examples":                 "examples/order: 1-parse → 2-check → 3-book → aggregator",
		"engine/testdata/packages": "validator → ",
	} {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if dir != "examples" {
				testenv.Slow(t)
				testenv.NoRaceToFind(t)
			}
			t.Parallel()
			if _, err := os.Stat(filepath.Join(repository, dir, "node_modules")); err != nil && dir != "examples" {
				testenv.Missing(t, "`npm ci` in "+dir)
			}
			command := exec.Command("loc-host", "check", dir)
			command.Dir = repository
			if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
