//go:build linux && !race

package main

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestAnArchiveRunsOutsideTheCheckout(t *testing.T) {
	testenv.Slow(t)
	out := t.TempDir()
	t.Chdir("../..")
	if err := release(out, []string{runtime.GOOS + "/" + runtime.GOARCH}); err != nil {
		t.Fatal(err)
	}
	user := exec.Command("sh", "-ec", `sha256sum --check SHA256SUMS; tar xzf *.tar.gz; cd loc-host
		./loc-host --version; ./loc-host run examples/hello --data '{"name": "Ada"}'; find licences -type f`)
	user.Dir = out
	got, err := user.CombinedOutput()
	for _, want := range []string{": OK", "loc-host version v", runtime.Version(), "Hello, Ada!", "go/LICENSE", "dop251/goja/LICENSE", filepath.Join("intl", "data", "LICENSE")} {
		if err != nil || !strings.Contains(string(got), want) {
			t.Fatalf("want %q; %v\n%s", want, err, got)
		}
	}
}
