package server

import (
	"errors"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/execution"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/history"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/queue"
	"github.com/loc-host/loc-host/engine"
)

const (
	executionHeader = "X-Execution-Id"
	// executionsPath is where an async execution's answer is fetched.
	executionsPath = "/_executions/"
	healthPath     = "/healthz"
)

// isOwn tells whether the host answers at a path, even if a route's wildcard would match it.
func isOwn(path string) bool { return path == healthPath || strings.HasPrefix(path, executionsPath) }

func (l *loadedSite) muxFor(r *http.Request) *http.ServeMux {
	if isOwn(r.URL.Path) {
		return l.own
	}
	return l.mux
}

// ServeHTTP answers a request on the routes of the present site.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()[executionHeader] = []string{engine.NewID()}
	s.site.Load().muxFor(r).ServeHTTP(w, r)
}

func (route *route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := route.server
	claim := s.room.claim(len(route.Processes))
	defer claim.release()
	request, err := route.accept(w, r, &claim)
	if err != nil {
		s.metrics.answered(refuse(w, err))
		return
	}
	e := execution.New(route.trigger, route.Processes, request)
	w.Header().Set(executionHeader, e.ID)

	if !route.Async {
		// Or a connection whose next request is always there keeps the core for Go's whole time slice,
		// and each other request waits 10 ms for every such connection.
		runtime.Gosched()
		s.metrics.answered(route.answer(w, s.execute(r, route.site, e)))
	} else if err := s.queue.Enqueue(r.Context(), e); err != nil {
		s.metrics.answered(refuse(w, busy("the execution cannot be stored at present")))
		if !errors.Is(err, queue.ErrFull) && r.Context().Err() == nil {
			s.options.Warn(err)
		}
	} else {
		s.metrics.answered(route.pending(w, e.ID))
	}
}

// accept reads a request that may run.
func (route *route) accept(w http.ResponseWriter, r *http.Request, claim *claim) (*execution.Request, error) {
	if err := route.admit(w, r); err != nil {
		return nil, err
	}
	if route.server.history.Err() != nil {
		return nil, busy("the history cannot be written")
	}
	body, err := readBody(w, r, route.server.options.MaxPayload, claim)
	if err != nil {
		return nil, err
	}
	request := &execution.Request{
		Method: r.Method, Scheme: "http", Host: r.Host, Path: r.URL.Path, Query: r.URL.RawQuery, Version: r.Proto,
		Header: r.Header, Params: make(map[string]string, len(route.params)), Body: body,
	}
	for _, name := range route.params {
		request.Params[name] = r.PathValue(name)
	}
	return request, nil
}

// execute runs an execution's tasks at once. Each is handed to the history before anything is answered.
func (s *Server) execute(r *http.Request, site *loadedSite, e *execution.Execution) []execution.Record {
	records := make([]execution.Record, len(e.Processes))
	run := func(i int) {
		records[i] = s.runOn(r.Context(), site, e, e.Processes[i])
		s.history.Add(records[i])
	}
	var others sync.WaitGroup
	for i := 1; i < len(records); i++ {
		others.Go(func() { run(i) })
	}
	run(0)
	others.Wait()
	return records
}

// serveOutcome gives 202 until an async execution has its answer, and then that. It gives the status.
func (s *Server) serveOutcome(w http.ResponseWriter, r *http.Request, site *loadedSite) int {
	route, id := site.routes[r.PathValue("route")], r.PathValue("execution")
	if route == nil || !route.Async {
		return refuse(w, errNoExecution)
	}
	if err := route.admit(w, r); err != nil {
		return refuse(w, err)
	}
	pending, err := s.queue.Pending(r.Context(), id)
	var records []execution.Record
	if err == nil && !pending {
		if records, err = s.store.Execution(r.Context(), id); err == nil {
			records, err = lastTries(records)
		}
	}
	switch {
	case errors.Is(err, history.ErrNotFound) || len(records) > 0 && records[0].Execution.Trigger.ID != route.trigger.ID:
		return refuse(w, errNoExecution)
	case err != nil:
		return refuse(w, busy("the execution cannot be read at present"))
	}
	w.Header().Set(executionHeader, id)
	if pending {
		return route.pending(w, id)
	}
	return route.answer(w, records)
}

var errNoExecution = &refusal{http.StatusNotFound, "there is no such execution"}

// lastTries gives each process's last record, in the execution's order. If one has been pruned, the rest
// would make a wrong answer.
func lastTries(records []execution.Record) (last []execution.Record, err error) {
	processes := records[0].Execution.Processes
	for _, process := range processes {
		for _, record := range slices.Backward(records) {
			if record.Process == process {
				last = append(last, record)
				break
			}
		}
	}
	if len(last) < len(processes) {
		return nil, history.ErrNotFound
	}
	return last, nil
}

// serveOther answers what no route takes: a browser's preflight, a wrong method or a wrong path.
func (l *loadedSite) serveOther(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"} {
		route, ok := l.match(r, method)
		if !ok {
			continue
		}
		if route != nil && r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") == method {
			route.preflight(w, r, method)
			return
		}
		allowed = append(allowed, method)
	}
	if allowed == nil {
		l.metrics.answered(refuse(w, &refusal{http.StatusNotFound, "there is no such route"}))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	l.metrics.answered(refuse(w, &refusal{http.StatusMethodNotAllowed, "the route takes " + strings.Join(allowed, ", ")}))
}

// match tells whether a request would be served if it had another method, and by whose rules.
func (l *loadedSite) match(r *http.Request, method string) (*route, bool) {
	probe := *r
	probe.Method = method
	handler, pattern := l.muxFor(r).Handler(&probe)
	matched, _ := handler.(*route)
	if rest, ok := strings.CutPrefix(r.URL.Path, executionsPath); ok {
		id, _, _ := strings.Cut(rest, "/")
		matched = l.routes[id]
	}
	return matched, pattern != "/"
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if s.history.Err() != nil {
		refuse(w, busy("the history cannot be written"))
		return
	}
	send(w, http.StatusOK, []byte(`{"status":"ok"}`))
}
