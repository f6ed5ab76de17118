//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// shopLogic gives a logic whose run has this body. In all of its code, send(ctx, step) is a write to the stand-in,
// and look(ctx, step) a read.
func shopLogic(run, exports string) string {
	return `import { HttpAgent, LoggingAgent, ResultAgent, SessionStorageAgent as session } from "@fstnetwork/loc-logic-sdk";
async function ask(ctx, method, step) {
  const order = await session.get("order");
  LoggingAgent.info(order);
  const shop = await HttpAgent.acquire("shop");
  const answer = await shop.fetch("/" + order + "/" + step, { method, headers: { "idempotency-key": ctx.task.idempotencyKey } });
  if (!answer.ok) throw new Error(step + " was refused");
}
const send = (ctx, step) => ask(ctx, "POST", step);
const look = (ctx, step) => ask(ctx, "GET", step);
export async function run(ctx) { ` + run + ` }
` + exports
}

// shopFiles has two processes with three logics that write. Only the charge is idempotent. The process "undoing"
// takes back what it has done when it fails, and "plain" is left to be resumed.
func shopFiles(shopURL string) map[string]string {
	const (
		read  = `await session.putString("order", (await ctx.payload()).http.request.params.order);`
		retry = `export const retry = { times: 9, pause: 5, idempotent: true };`
	)
	files := map[string]string{}
	routes := ""
	for _, process := range []string{"undoing", "plain"} {
		undo := func(step string) string {
			if process == "plain" {
				return ""
			}
			return `export const undo = (ctx) => send(ctx, "` + step + `");`
		}
		files[process+"/0-read.js"] = shopLogic(read+` LoggingAgent.info(await session.get("order"));`, "")
		files[process+"/1-reserve.js"] = shopLogic(`await send(ctx, "reserve");`, undo("release"))
		files[process+"/2-charge.js"] = shopLogic(`await look(ctx, "price"); await send(ctx, "charge");`, retry+undo("refund"))
		files[process+"/3-ship.js"] = shopLogic(`await look(ctx, "address"); await send(ctx, "ship"); ResultAgent.finalize("shipped");`, "")
		for mode, settings := range map[string]string{"sync": "", "async": ", mode: async", "early": ", mode: async, acceptAfter: 1-reserve"} {
			routes += fmt.Sprintf("  - { method: POST, path: \"/%s/%s/{order}\", processes: [%[1]s]%[3]s }\n", process, mode, settings)
		}
	}
	files["loc.yaml"] = "connections:\n  shop: " + shopURL + "\nroutes:\n" + routes
	return files
}

// A standIn is the service that the shop's logics call. It counts the writes of each order.
type standIn struct {
	*httptest.Server

	mu     sync.Mutex
	writes map[string]map[string]int // by order and step, without those that it refused
	keys   map[string]map[string]bool
	// refused has "order/step" for the calls that get a 503.
	refused map[string]bool
	// traps has what happens, once, before "order/step" is answered.
	traps map[string]func()
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{writes: map[string]map[string]int{}, keys: map[string]map[string]bool{}, refused: map[string]bool{}, traps: map[string]func(){}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call := strings.TrimPrefix(r.URL.Path, "/")
	order, step, _ := strings.Cut(call, "/")
	s.mu.Lock()
	refused := s.refused[call]
	trap := s.traps[call]
	delete(s.traps, call)
	if r.Method == http.MethodPost && !refused {
		if s.writes[order] == nil {
			s.writes[order] = map[string]int{}
			s.keys[order] = map[string]bool{}
		}
		s.writes[order][step]++
		if step == "charge" {
			s.keys[order][r.Header.Get("Idempotency-Key")] = true
		}
	}
	s.mu.Unlock()
	if trap != nil {
		trap()
	}
	if refused {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (s *standIn) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// count gives how often an order's step has taken effect.
func (s *standIn) count(order, step string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writes[order][step]
}
