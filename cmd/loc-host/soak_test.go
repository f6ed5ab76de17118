//go:build linux

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

var soakTime = flag.Duration("soak", 0, "for how long TestSoak runs")

const soakSettings = `
connections: { shop: "%s" }
processes: { spin: { timeout: 200ms }, hang: { timeout: 500ms } }
routes:
  - { method: POST, path: /later, processes: [write], mode: async }
`

// soakLogics gives each kind of work, and how many requests in a thousand are for it.
var soakLogics = map[string]struct {
	share int
	body  string
}{
	"echo":    {450, `result.finalize(JSON.parse(new TextDecoder().decode(request.data)))`},
	"throw":   {150, `console.log("about to"); null.x`},
	"slow":    {100, `await sleep(300)`},
	"write":   {200, `const db = await (await DatabaseAgent.acquire("shop")).beginTransaction(); await db.execute("INSERT INTO sales VALUES (1)"); await db.commitTransaction()`},
	"store":   {40, `await LocalStorageAgent.putJson("k", 1, 5); await EventAgent.emit([{ labelName: "sold", sourceDID: "a", targetDID: "b", meta: "" }])`},
	"recurse": {5, `const f = () => f() + 1; f()`},
	"hang":    {10, `await (await DatabaseAgent.acquire("shop")).query("SELECT pg_sleep(60)")`},
	"spin":    {3, `for (;;);`},
	"grow":    {1, `for (const all = []; ; ) all.push("x".repeat(1 << 20))`},
	"later":   {41, ``},
}

// soakStatuses has the answers that do not depend on the database, or on who is blamed for memory.
var soakStatuses = map[string]int{"echo": 200, "slow": 200, "store": 200, "later": 202, "throw": 500, "recurse": 500}

// TestSoak serves mixed work while the database restarts. Nothing may grow, and no task may go unrecorded.
// Run it alone: go test ./cmd/loc-host -run Soak -soak 15m -timeout 0 -v
func TestSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("it runs only with -soak")
	}
	db := testdb.PostgreSQL(t)
	s, paths := soakSite(t, db)
	end := time.Now().Add(*soakTime)
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 16

	var clients sync.WaitGroup
	var mu sync.Mutex
	statuses := map[int]int{}
	for client := range uint64(16) {
		clients.Go(func() {
			for random := rand.New(rand.NewPCG(1, client)); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
				path := paths[random.IntN(len(paths))]
				got := s.call("POST /"+path, `{"n": [1, 2, 3]}`)
				if want := soakStatuses[path]; want != 0 {
					s.want(got, want, "")
				}
				mu.Lock()
				statuses[got.status]++
				mu.Unlock()
			}
		})
	}
	samples := map[string][]float64{}
	for turn := 1; time.Now().Before(end); turn++ {
		time.Sleep(*soakTime / 180)
		if s.sample(db, samples); turn%20 == 10 {
			start := db.StopServer()
			time.Sleep(2 * time.Second)
			must.Succeed(t, start())
		}
	}
	clients.Wait()
	statuses[s.want(s.call("POST /write", ""), 200, "").status]++
	s.eventually("the queue", func() bool { return len(s.history()) >= statuses[200]+statuses[202]+statuses[500]+statuses[504] })
	must.Equal(t, "the exit code", s.signal(syscall.SIGTERM), 0)
	must.Equal(t, "the number of hosts", len(slices.Compact(samples["process_start_time_seconds"])), 1)
	delete(samples, "process_start_time_seconds")
	must.Equal(t, "the number of measures", len(samples), 5)

	recorded := len(s.history())
	t.Logf("answers by status: %v; tasks in the history: %d", statuses, recorded)
	if statuses[0] > 0 || recorded != statuses[200]+statuses[202]+statuses[500]+statuses[504] {
		t.Error("a request got no answer, or not exactly one record")
	}
	for name, values := range samples {
		third := len(values) / 3
		level := median
		if name == "go_memstats_heap_objects" { // it counts garbage too, so only its floor shows what is kept
			level = slices.Min
		}
		early, late := level(values[:third]), level(values[2*third:])
		t.Logf("%s: %.0f in the first third and %.0f in the last; highest %.0f", name, early, late, slices.Max(values))
		if late > early*1.25+5 {
			t.Errorf("%s has grown", name)
		}
	}
}

func soakSite(t *testing.T, db testdb.Database) (s *site, paths []string) {
	const imports = `import { DatabaseAgent, EventAgent, LocalStorageAgent } from "@fstnetwork/loc-logic-sdk";`
	files := map[string]string{
		"loc.yaml":    fmt.Sprintf(soakSettings, db.URL()),
		"_setup/1.js": imports + answering(`await (await DatabaseAgent.acquire("shop")).execute("CREATE TABLE sales (n int)")`),
	}
	for name, logic := range soakLogics {
		if paths = append(paths, slices.Repeat([]string{name}, logic.share)...); logic.body != "" {
			files[name+"/1.js"] = imports + answering(logic.body)
			files["loc.yaml"] += fmt.Sprintf("  - { method: POST, path: /%s, processes: [%[1]s] }\n", name)
		}
	}
	slices.Sort(paths)
	s = newSite(t, files)
	s.want(s.run("run", "_setup"), 0, "")
	return s.serve("ulimit -d 4000000;", "--memory", "256MiB"), paths
}

func (s *site) sample(db testdb.Database, samples map[string][]float64) {
	metrics := s.call("GET "+s.console+"/metrics", "").body
	for _, name := range []string{"go_goroutines", "process_open_fds", "process_resident_memory_bytes", "go_memstats_heap_objects", "process_start_time_seconds"} {
		if match := regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(metrics); match != nil {
			value, _ := strconv.ParseFloat(match[1], 64)
			samples[name] = append(samples[name], value)
		}
	}
	var connections float64
	if db.Admin.QueryRow("SELECT count(*) FROM pg_stat_activity WHERE datname = $1", db.Name).Scan(&connections) == nil {
		samples["database connections"] = append(samples["database connections"], connections)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
