package workspace_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/host/internal/workspace"
	"github.com/loc-host/loc-host/internal/layout"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// randomEnvFile gives a file that sets the names V0, V1 and so on, each in a random style.
func randomEnvFile(random *rand.Rand, names int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var file strings.Builder
	for i := range names {
		quote := pick("", `"`, "'", "`")
		value := ""
		for range random.IntN(8) {
			piece := pick("a", "n", "r", "é", " ", `\`, `\n`, "$", "${A}", "=", ":", "#", "\n", `"`, "'", "`")
			endsValue := piece == quote || quote == "" && (piece == "#" || piece == "\n")
			opensQuote := quote == "" && strings.TrimSpace(value) == "" && strings.ContainsAny(piece, "\"'`")
			if !endsValue && !opensQuote {
				value += piece
			}
		}
		fmt.Fprintf(&file, "%sV%d%s%s%s%s%s\n%s", pick("", "export "), i, pick("=", " = "), quote, value, quote, pick("", " # note"), pick("", "\n", "# A=1\n"))
	}
	return strings.ReplaceAll(file.String(), "\n", pick("\n", "\r\n"))
}

func TestEnvFilesAgreeWithNode(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Node.js")
	}
	if _, err := exec.LookPath("node"); err != nil {
		testenv.Missing(t, "node")
	}
	const names = 500
	dir := t.TempDir()
	must.Succeed(t, os.WriteFile(filepath.Join(dir, layout.SettingsFile), nil, 0o600))
	for seed := range uint64(4) {
		text := randomEnvFile(rand.New(rand.NewPCG(seed, 0)), names)
		file := filepath.Join(dir, ".env")
		must.Succeed(t, os.WriteFile(file, []byte(text), 0o600))

		var want map[string]string
		output := must.Get(exec.Command("node", "--env-file", file, "-p", "JSON.stringify(process.env)").Output())
		must.Succeed(t, json.Unmarshal(output, &want))
		got := must.Get(workspace.Finder{}.Find(dir)).Env()
		if len(got) != names {
			t.Errorf("seed %d: got %d names, want %d", seed, len(got), names)
		}
		for name, value := range got {
			if value != want[name] {
				t.Errorf("seed %d: %s is %q, and in Node.js %q", seed, name, value, want[name])
			}
		}
	}
}
