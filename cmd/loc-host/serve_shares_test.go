//go:build linux

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

// smallRoom is the room for requests under --memory 256MiB: three quarters of it, in tasks of 256 KiB.
const smallRoom = 768

// A hungService answers nobody until it recovers.
type hungService struct {
	url     string
	waiting atomic.Int64
	recover func()
}

func newHungService(t *testing.T) *hungService {
	recovered := make(chan struct{})
	service := &hungService{recover: sync.OnceFunc(func() { close(recovered) })}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		service.waiting.Add(1)
		<-recovered
	}))
	t.Cleanup(server.Close)
	t.Cleanup(service.recover)
	service.url = server.URL
	return service
}

// callingErp is a logic that waits for the connection erp.
var callingErp = `import { HttpAgent } from "@fstnetwork/loc-logic-sdk";` +
	answering(`console.log("begun"); const erp = await HttpAgent.acquire("erp"); await erp.fetch("/");`)

// flood sends requests at once. Their answers come on the channel.
func (s *site) flood(count int, line string) chan answer {
	answers := make(chan answer, count)
	for range count {
		go func() { answers <- s.call(line, "") }()
	}
	return answers
}

// dial sends some text to the routes, and leaves the connection open.
func (s *site) dial(text string) net.Conn {
	connection := must.Get(net.Dial("tcp", strings.TrimPrefix(s.routes, "http://")))
	s.t.Cleanup(func() { _ = connection.Close() })
	must.Get(io.WriteString(connection, text))
	return connection
}

func (s *site) wantMetric(line string) {
	s.t.Helper()
	if metrics := s.call("GET "+s.console+"/metrics", "").body; !strings.Contains(metrics, line+"\n") {
		s.t.Errorf("the metrics lack %s:\n%s", line, metrics)
	}
}

func (s *site) wantLoggedOnce(text string) {
	s.t.Helper()
	s.awaitLog(text, 1)
	if count := strings.Count(s.logged(), text); count != 1 {
		s.t.Errorf("%q is logged %d times", text, count)
	}
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
}

func TestAHungServiceStopsOnlyItsOwnProcess(t *testing.T) {
	skipIfShort(t)
	erp := newHungService(t)
	s := newSite(t, map[string]string{
		"loc.yaml": fmt.Sprintf(`
connections: { erp: "%s" }
routes:
  - { path: /hung, processes: [hung] }
  - { path: /also, processes: [also] }
  - { path: /later, processes: [hung], mode: async }
  - { path: /fine, processes: [fine] }`, erp.url),
		"hung/1.js": callingErp,
		"also/1.js": callingErp,
		"fine/1.js": answering(""),
	}).serve("", "--memory", "256MiB")

	answers := s.flood(smallRoom, "GET /hung")
	for range smallRoom / 2 {
		s.want(<-answers, 503, "more work")
	}
	s.awaitLog("begun", smallRoom/2)
	s.want(s.call("GET /fine", ""), 200, "Complete")
	s.want(s.call("GET /later", ""), 202, "")
	s.wantMetric(`loc_host_refusals_total{process="hung",reason="room"} 384`)
	s.wantLoggedOnce("hung has no room")

	// A second process that hangs gets half of what is left.
	more := s.flood(smallRoom/2, "GET /also")
	for range smallRoom / 4 {
		s.want(<-more, 503, "more work")
	}
	s.want(s.call("GET /fine", ""), 200, "Complete")

	erp.recover()
	for range smallRoom / 2 {
		s.want(<-answers, 200, "Complete")
	}
	s.want(s.call("GET /hung", ""), 200, "Complete")
}

func TestATaskGivesBackItsRoomWhileAnotherOfItsRequestHangs(t *testing.T) {
	skipIfShort(t)
	s := newSite(t, map[string]string{
		"loc.yaml":   `{ processes: { audit: { concurrency: 1 } }, routes: [{ path: /both, processes: [hung, audit] }, { path: /audit, processes: [audit] }] }`,
		"hung/1.js":  answering(`console.log("begun"); await sleep(1e5);`),
		"audit/1.js": answering(""),
	}).serve("")
	s.flood(3, "GET /both")
	s.awaitLog("begun", 3)
	s.want(s.call("GET /audit", ""), 200, "Complete")
}

func TestClientsThatSendTwoBytesOfABodyTakeNoRoom(t *testing.T) {
	skipIfShort(t)
	s := newSite(t, map[string]string{"p/1.js": answering(""), "other/1.js": answering("")}).serve("", "--memory", "256MiB")
	for range 800 {
		// The server asks for the body when it begins to read it.
		client := s.dial("POST /p HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\nExpect: 100-continue\r\n\r\n{ ")
		wantStatusLine(t, client, "HTTP/1.1 100")
	}
	s.want(s.call("POST /p", "{}"), 200, "Complete")
	s.want(s.call("POST /other", "{}"), 200, "Complete")
}

func wantStatusLine(t *testing.T, client net.Conn, want string) {
	t.Helper()
	got := make([]byte, len(want))
	must.Get(io.ReadFull(client, got))
	if string(got) != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestAClientThatDoesNotReadItsAnswerHoldsNoSlot(t *testing.T) {
	skipIfShort(t)
	s := newSite(t, map[string]string{
		"loc.yaml": `processes: { p: { concurrency: 1 } }`,
		"p/1.js":   answering(`result.finalize("x".repeat(12e6));`), // more than the sockets hold
	}).serve("")
	for range 3 {
		wantStatusLine(t, s.dial("GET /p HTTP/1.1\r\nHost: localhost\r\n\r\n"), "HTTP/1.1 200")
	}
}

func TestAHugeRequestRunsBesideSmallOnes(t *testing.T) {
	skipIfShort(t)
	s := newSite(t, map[string]string{
		"p/1.js":     answering(`if (request.method === "GET") { console.log("begun"); await sleep(1e5); }`),
		"other/1.js": answering(""),
	}).serve("", "--memory", "256MiB")
	s.flood(10, "GET /p")
	s.awaitLog("begun", 10)
	s.want(s.call("POST /p", strings.Repeat("x", 13<<20)), 200, "Complete") // by the estimate, more than all the room
}

func TestAHugeRequestRunsOnARouteWithSeveralProcesses(t *testing.T) {
	skipIfShort(t)
	s := newSite(t, map[string]string{
		"loc.yaml": `routes: [{ method: POST, path: /all, processes: [a, b, c] }]`,
		"a/1.js":   answering(""),
		"b/1.js":   answering(""),
		"c/1.js":   answering(""),
	}).serve("", "--memory", "256MiB")
	s.want(s.call("POST /all", strings.Repeat("x", 7<<20)), 200, "Complete") // by the estimate, each task needs over half the room
}

func TestRequestsAndAsyncTasksShareAProcessesConcurrency(t *testing.T) {
	skipIfShort(t)
	erp := newHungService(t)
	s := newSite(t, map[string]string{
		"loc.yaml": fmt.Sprintf(`
connections: { erp: "%s" }
processes: { p: { concurrency: 2 } }
routes: [{ path: /now, processes: [p] }, { path: /later, processes: [p], mode: async }]`, erp.url),
		"p/1.js": callingErp,
	}).serve("")
	first := s.want(s.call("GET /later", ""), 202, "")
	running := s.flood(1, "GET /now")
	s.awaitLog("begun", 2)

	second := s.want(s.call("GET /later", ""), 202, "")
	s.want(s.call("GET /now", ""), 503, "as many tasks as it may") // after the wait
	s.wantMetric(`loc_host_refusals_total{process="p",reason="concurrency"} 1`)
	if calls := erp.waiting.Load(); calls != 2 {
		t.Errorf("%d tasks ran at once", calls)
	}

	burst := s.flood(20, "GET /now")
	erp.recover()
	for range 20 {
		s.want(<-burst, 200, "Complete")
	}
	s.want(<-running, 200, "Complete")
	s.want(s.outcome(first), 200, "Complete")
	s.want(s.outcome(second), 200, "Complete")
}

func TestSkippedTurnsAreCountedAndLoggedOnce(t *testing.T) {
	skipIfShort(t)
	s := newSite(t, map[string]string{
		"loc.yaml": `schedules: [{ every: 1s, processes: [p] }]`,
		"p/1.js":   answering(`await sleep(1e5);`),
	}).serve("")
	several := regexp.MustCompile(`loc_host_skipped_turns_total\{schedule="every 1s"\} [2-9]`)
	s.eventually("skipped turns", func() bool { return several.MatchString(s.call("GET "+s.console+"/metrics", "").body) })
	s.wantLoggedOnce("skipped a turn")
}
