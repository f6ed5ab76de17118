// Package console is the web interface to a server's processes and history. Its pages are plain
// HTML, made on the server: they use no script, and load nothing from elsewhere.
package console

import (
	"context"
	"embed"
	"net/http"

	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
)

// A Process is one that is being served.
type Process struct {
	Name     string
	Revision int
	Logics   []string
	// Triggers are for people, such as "POST /orders".
	Triggers []string
}

// Options say what the console shows, and to whom. All but Token are required.
type Options struct {
	History   *history.Store
	Events    *events.Agent
	Processes func() []Process
	// Problem says why the latest change to the code does not build, or is "".
	Problem func() string
	// Replay runs a task's payload on today's code. The new task is in History when it returns.
	Replay func(ctx context.Context, taskID string) (newTaskID string, err error)
	// Resume is like Replay, from a failed task's checkpoint. CheckResume gives the error that it would give without force.
	Resume      func(ctx context.Context, failed execution.Record, force bool) (newTaskID string, err error)
	CheckResume func(ctx context.Context, failed execution.Record) error
	// Metrics answers /metrics, and Health /healthz.
	Metrics http.Handler
	Health  http.Handler
	// Token is what every request but /healthz must carry. Without one, only this machine is let in.
	Token string
}

//go:embed templates static
var files embed.FS

type console struct {
	Options

	templates templateSet
}

// New gives the handler of the console's listener, which also serves /metrics and /healthz.
func New(options Options) http.Handler {
	c := &console{Options: options, templates: newTemplateSet()}

	private := http.NewServeMux()
	private.Handle("GET /{$}", c.handle(c.overview))
	private.Handle("GET /errors", c.handle(c.errorGroups))
	private.Handle("GET /tasks", c.handle(c.tasks))
	private.Handle("GET /tasks/{id}", c.handle(c.task))
	private.Handle("GET /tasks/{id}/payload", c.handle(c.downloadPayload))
	private.Handle("GET /tasks/{id}/record", c.handle(c.downloadRecord))
	private.Handle("POST /tasks/{id}/replay", c.handle(c.replay))
	private.Handle("POST /tasks/{id}/resume", c.handle(c.resume))
	private.Handle("GET /events", c.handle(c.events))
	private.Handle("GET /static/{file}", http.FileServerFS(files))
	private.Handle("GET /metrics", options.Metrics)
	private.Handle("GET /", c.handle(noSuchPage))

	mux := http.NewServeMux()
	mux.Handle("GET /healthz", options.Health)
	mux.Handle("/", guard(options.Token, private))
	return withSafeHeaders(mux)
}
