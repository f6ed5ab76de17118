package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	// namedFile is a block whose first line is a comment with a path, at which the page's commands find the rest.
	namedFile = regexp.MustCompile(`^(//|#) \w+/[\w./-]+\n`)
	// varying is what differs from run to run: times and ids.
	varying = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|"[\w-]{22}"|in [\d.]+m?s`)
)

// TestDocs runs the examples in the documentation: each command of a console block must print what
// follows it, each logic must build, and each loc.yaml must be valid.
func TestDocs(t *testing.T) {
	testenv.NoRaceToFind(t)
	t.Parallel()
	for _, pattern := range []string{"README.md", "docs/*.md", "examples/README.md"} {
		pages, _ := filepath.Glob(filepath.Join(repository, pattern))
		if len(pages) == 0 {
			t.Errorf("no page matches %s", pattern)
		}
		for _, page := range pages {
			t.Run(strings.TrimPrefix(page, repository+"/"), func(t *testing.T) {
				t.Parallel()
				testPage(t, page)
			})
		}
	}
}

func testPage(t *testing.T, page string) {
	text, err := os.ReadFile(page)
	must.Succeed(t, err)
	dir := t.TempDir()
	must.Succeed(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(repository, "examples"))))
	leftovers, _ := filepath.Glob(filepath.Join(dir, "examples", "*", "*.db*")) // of examples that were run by hand
	for _, name := range leftovers {
		must.Succeed(t, os.Remove(name))
	}

	for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
		switch language, code := block[1], block[2]; {
		case language == "console":
			testSession(t, dir, code)
		case namedFile.MatchString(code):
			name, text, _ := strings.Cut(code, "\n")
			path := filepath.Join(dir, strings.Fields(name)[1])
			must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o700))
			must.Succeed(t, os.WriteFile(path, []byte(text), 0o600))
		case language == "yaml":
			testBuilds(t, map[string]string{"loc.yaml": code, "1.js": "export function run() {}"})
		case (language == "js" || language == "ts") && strings.HasPrefix(code, "import "):
			testBuilds(t, map[string]string{"1." + language: code})
		}
	}
}

func testSession(t *testing.T, dir, session string) {
	for _, step := range strings.Split("\n"+session, "\n$ ")[1:] {
		line, want, _ := strings.Cut(step, "\n")
		command := exec.Command("sh", "-c", strings.Replace(line, "go run ./cmd/loc-host", "loc-host", 1))
		command.Dir = dir
		got, _ := command.CombinedOutput()
		if varying.ReplaceAllString(strings.TrimSpace(string(got)), "") != varying.ReplaceAllString(strings.TrimSpace(want), "") {
			t.Errorf("$ %s\n%s\nThe page has:\n%s", line, got, want)
		}
	}
}

func testBuilds(t *testing.T, files map[string]string) {
	dir := t.TempDir()
	for name, text := range files {
		must.Succeed(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	command := exec.Command("loc-host", "run", dir)
	if output, _ := command.CombinedOutput(); command.ProcessState.ExitCode() == 2 {
		t.Errorf("%v\n%s", files, output)
	}
}

func TestEmbedExampleBuildsAsItsOwnModule(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	t.Parallel()
	root, err := filepath.Abs(repository)
	must.Succeed(t, err)
	dir := t.TempDir()
	must.Succeed(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples/embed"))))
	for _, name := range []string{"go.mod", "go.sum"} { // the same versions, so that nothing is downloaded
		data, err := os.ReadFile(filepath.Join(root, name))
		must.Succeed(t, err)
		must.Succeed(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	// With a replace directive in place of a workspace, Go would compile all of this module again.
	for _, args := range [][]string{
		{"mod", "edit", "-module=example.com/service"},
		{"work", "init", ".", root},
		{"build", "-o", os.DevNull, "."},
	} {
		command := exec.Command("go", args...)
		command.Dir = dir
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, output)
		}
	}
}
