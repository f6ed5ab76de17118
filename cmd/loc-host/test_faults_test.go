//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func TestATestThatCrashesItsSandboxFailsAlone(t *testing.T) {
	testenv.Slow(t)
	needMemoryCap(t)
	const imports = `import { expect, runLogic, test } from "loc-host/test";`
	dir := t.TempDir()
	for name, text := range map[string]string{
		"crash.js":  `export function run() { ` + crashing + ` }`,
		"a.test.js": imports + `test("first", () => {});`,
		"b.test.js": imports + `test("before", () => {}); test("crashes", () => { ` + crashing + ` }); test("after", () => {});`,
		"d.test.js": imports + `test("logic", async () => expect((await runLogic("./crash.js")).status).toBe("System Error"));`,
		"c.test.js": imports + `test("beside", () => new Promise((resolve) => setTimeout(resolve, 1000)));`,
	} {
		saveByRenaming(t, filepath.Join(dir, name), text)
	}
	command := exec.Command("sh", "-c", memoryCap+"exec loc-host test --timeout=2m --junit=report.xml")
	command.Dir = dir
	output, _ := command.CombinedOutput()
	for _, want := range []string{
		"  ok    first\n", "  ok    before\n  FAIL  crashes\n  ok    after\n", "  ok    beside\n",
		"  ok    logic\n", "crashed its sandbox (fatal error: ", "5 passed, 1 failed in ",
	} {
		if strings.Count(string(output), want) != 1 || command.ProcessState.ExitCode() != 1 {
			t.Fatalf("want exit code 1 and %q once, got %v and:\n%.3000s", want, command.ProcessState, output)
		}
	}
	if report, _ := os.ReadFile(filepath.Join(dir, "report.xml")); !strings.Contains(string(report), `<testsuites tests="6" failures="1"`) {
		t.Errorf("the report is:\n%s", report)
	}
}
