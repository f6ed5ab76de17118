package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

var (
	link    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// codeSpan may hold what only looks like a link.
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// TestDocLinks follows every relative link in the Markdown, to its file and its heading.
func TestDocLinks(t *testing.T) {
	followed := 0
	for _, page := range markdownFiles(t) {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			if target := match[1]; !strings.Contains(target, "://") {
				followLink(t, page, target)
				followed++
			}
		}
	}
	if followed == 0 {
		t.Error("found no link")
	}
}

func markdownFiles(t *testing.T) (pages []string) {
	must.Succeed(t, filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))
	return pages
}

// prose gives a page without its blocks of code.
func prose(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	must.Succeed(t, err)
	var kept strings.Builder
	inCode := false
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "```") {
			inCode = !inCode
		} else if !inCode {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func followLink(t *testing.T, page, target string) {
	name, anchor, _ := strings.Cut(target, "#")
	file := page
	if name != "" {
		file = filepath.Join(filepath.Dir(page), name)
	}
	if _, err := os.Stat(file); err != nil {
		t.Errorf("%s links to %s: %v", page, target, err)
	} else if anchor != "" && !anchors(prose(t, file))[anchor] {
		t.Errorf("%s links to %s, but that page has no such heading", page, target)
	}
}

// anchors names the headings as GitHub does.
func anchors(text string) map[string]bool {
	all := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		base := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		name := base
		for i := 1; all[name]; i++ {
			name = fmt.Sprint(base, "-", i)
		}
		all[name] = true
	}
	return all
}
