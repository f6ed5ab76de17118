//go:build linux

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestServeWatchKeepsAProcessThatNoLongerLooksLikeOne(t *testing.T) {
	s := newSite(t, map[string]string{
		"loc.yaml": "", "order/book.js": answering(`result.finalize("booked")`), "other/1.js": answering(""),
	}).serve("", "--watch")
	for i, text := range []string{"export async functoin run() {}", "export async function start() {}", ""} {
		s.write("order/book.js", text)
		s.awaitLog("the last version that built goes on serving", i+1)
		s.want(s.call("GET /order", ""), 200, "booked")
	}

	must.Succeed(t, os.RemoveAll(filepath.Join(s.dir, "order")))
	s.awaitLog("reloaded", 1)
	s.want(s.call("GET /order", ""), 404, "")
}

func TestServeWatchFollowsTheEnvFile(t *testing.T) {
	s := newSite(t, map[string]string{
		"loc.yaml":      "variables: { V: '${W}' }",
		"p/1.js":        finalizing("", "LogicVariable.get('V')"),
		".secrets/prod": "W=first",
	}).serve("", "--watch", "--env-file", ".secrets/prod")
	s.want(s.call("GET /p", ""), 200, "first")
	s.write(".secrets/prod", "W=second")
	s.awaitLog("reloaded", 1)
	s.want(s.call("GET /p", ""), 200, "second")
}
