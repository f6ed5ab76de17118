// Embed is an HTTP service whose business logic is TypeScript, compiled into the program.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"flag"
	"io"
	"log"
	"maps"
	"net/http"
	"time"

	_ "modernc.org/sqlite"

	"github.com/loc-host/loc-host/agents"
	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/engine"
)

//go:embed logic
var logic embed.FS

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	file := flag.String("db", "members.db", "the SQLite file")
	flag.Parse()

	db, err := sql.Open("sqlite", *file+"?_pragma=busy_timeout(5000)")
	if err != nil {
		log.Fatal(err)
	}
	handler, err := newService(context.Background(), db, []byte(rand.Text()))
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("POST to http://%s/members", *listen)
	server := &http.Server{Addr: *listen, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func newService(ctx context.Context, db *sql.DB, key []byte) (http.Handler, error) {
	if _, err := db.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS members (email TEXT PRIMARY KEY)"); err != nil {
		return nil, err
	}
	connections := map[string]database.Connection{"app": {DB: db, Dialect: database.SQLite}}
	host := engine.New(engine.Options{Agents: append(agents.Core(), database.New(connections), tokenAgent(key))})

	// Compile once. The process is then safe for every request at once.
	signUp, err := host.Compile(ctx, engine.Source{FS: logic, Dir: "logic", Name: "sign-up"})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /members", runTask(signUp))
	return mux, nil
}

// runTask answers each request with a task of the process.
func runTask(process *engine.Process) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		task, err := process.Run(r.Context(), engine.Input{Method: r.Method, Path: r.URL.Path, Header: r.Header, Body: body})
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}

		status := http.StatusOK
		if task.Error != nil {
			status = http.StatusInternalServerError
			log.Printf("task %s: %s in %s: %q", task.TaskID, task.Status, task.Error.LogicName, task.Error.Stack)
		}
		w.Header().Set("Content-Type", "application/json")
		maps.Copy(w.Header(), task.HTTPHeader)
		w.WriteHeader(cmp.Or(int(task.HTTPStatusCode), status))
		w.Write(task.Result) //nolint:errcheck // it fails only if the client has gone
	}
}
