// Package server answers HTTP requests with executions, and runs the tasks of the queue.
package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/console"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/execution"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/history"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/queue"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/state"
	"github.com/loc-host/loc-host/engine"
)

// Options configure a [Server].
type Options struct {
	State     *state.DB
	Retention history.Options
	Running   *Running
	// Node names the host among those that share the state, and stays the same after a Crash.
	Node  string
	Crash Crash

	// Variables override those of every process, and OnLog gets every task's log.
	Variables map[string]string
	OnLog     func(engine.LogEntry)
	// Failed is told of each task that failed, and Warn of the host's own troubles.
	Failed func(*engine.Task)
	Warn   func(error)
	// Stuck is told when a task cannot be interrupted, and the process should be replaced.
	Stuck func()

	MaxPayload, MaxMemory int64
	// Loopback tells that only this machine can connect. A request must then be addressed to it, or
	// to one of the Hosts.
	Loopback bool
	Hosts    []string
}

// A Server runs the executions of a [Site], and keeps their history.
type Server struct {
	options Options
	store   *history.Store
	history *history.Writer
	queue   *queue.Queue
	room    *room
	metrics *metrics
	site    atomic.Pointer[loadedSite]
}

// Start begins to work on the queue and the schedules. The server must be stopped.
func Start(ctx context.Context, options Options, site Site) (_ *Server, err error) {
	s := &Server{options: options, store: history.NewStore(options.State), room: newRoom(options.MaxMemory), metrics: newMetrics()}
	loaded, err := s.load(ctx, site)
	if err != nil {
		return nil, err
	}
	s.site.Store(loaded)

	options.Retention.Warn, options.Retention.Served = options.Warn, s.servedCode
	s.history = history.NewWriter(options.State, options.Retention)
	s.queue, err = queue.Start(ctx, queue.Options{
		State: options.State, Run: s.runQueued, Save: s.history.Save, Process: s.queueSettings, Warn: options.Warn,
		Limits: queueLimits(options.MaxMemory), Node: options.Node, Crash: options.Crash.String(),
	})
	if err != nil {
		return nil, errors.Join(err, s.history.Close())
	}
	if options.Crash.Cause != "" {
		s.recordCrash(ctx, options.Crash)
	}
	s.queue.SetSchedules(loaded.schedules)
	return s, nil
}

// Reload puts a new site in the place of the old. Tasks that are running finish on the old.
func (s *Server) Reload(ctx context.Context, site Site) error {
	loaded, err := s.load(ctx, site)
	if err == nil {
		s.site.Store(loaded)
		s.queue.SetSchedules(loaded.schedules)
	}
	return err
}

// savingTime is how long a stop waits for records that cannot be saved, after the last task has ended.
const savingTime = 10 * time.Second

// Stop lets the queue's running tasks finish, calls drain, which must wait for the requests that are
// being answered, and writes the history.
func (s *Server) Stop(drain func()) error {
	var draining sync.WaitGroup
	draining.Go(drain)
	longest := time.Duration(0)
	for _, process := range s.site.Load().processes {
		longest = max(longest, process.Timeout())
	}
	ctx, cancel := context.WithTimeout(context.Background(), longest+savingTime)
	defer cancel()
	err := s.queue.Stop(ctx)
	draining.Wait()
	return errors.Join(err, s.history.Close())
}

func (s *Server) servedCode() map[string]string {
	code := map[string]string{}
	for name, process := range s.site.Load().processes {
		code[name] = process.Digest()
	}
	return code
}

func (s *Server) queueSettings(name string) queue.Process {
	if process := s.site.Load().processes[name]; process != nil {
		return queue.Process{Retries: process.Retries, Timeout: process.Timeout()}
	}
	return queue.Process{Timeout: engine.DefaultTimeout}
}

// runQueued runs one of the queue's tasks on today's code.
func (s *Server) runQueued(ctx context.Context, e *execution.Execution, name, taskID string) execution.Record {
	return s.run(ctx, s.site.Load(), e, name, taskID, queued)
}

func (s *Server) runOn(ctx context.Context, site *loadedSite, e *execution.Execution, name string) execution.Record {
	return s.run(ctx, site, e, name, "", direct)
}

// run runs one task of an execution. Nothing but its time limit stops it.
func (s *Server) run(ctx context.Context, site *loadedSite, e *execution.Execution, name, taskID string, kind count) execution.Record {
	process := site.processes[name]
	if process == nil {
		return e.Failure(name, fmt.Sprintf("there is no process %q any more", name))
	}
	input := e.Input()
	input.TaskID, input.Variables, input.OnLog = taskID, s.options.Variables, s.options.OnLog

	s.options.Running.add(process.slot, kind, 1)
	s.metrics.running.Inc()
	task, err := process.Run(context.WithoutCancel(ctx), input)
	s.metrics.running.Dec()
	s.options.Running.add(process.slot, kind, -1)
	if err != nil {
		return e.Failure(name, err.Error())
	}

	s.metrics.count(name, task)
	if task.Error != nil {
		s.options.Failed(task)
	}
	if task.Stuck() {
		s.options.Stuck()
	}
	return execution.Record{Execution: e, Process: name, Code: process.Digest(), Task: task}
}

// Console gives the web console, which serves the metrics too.
func (s *Server) Console(token string, problem func() string) http.Handler {
	return console.New(console.Options{
		Events:  events.New(s.options.State.ForAgents),
		History: s.store, Processes: s.describe, Problem: problem, Replay: s.replay, Metrics: s.metrics.handler(), Token: token,
	})
}

func (s *Server) describe() (all []console.Process) {
	site := s.site.Load()
	for _, name := range slices.Sorted(maps.Keys(site.processes)) {
		process := site.processes[name]
		described := console.Process{Name: name, Revision: process.Identity().Revision, Triggers: process.triggers}
		for _, logic := range process.Logics() {
			described.Logics = append(described.Logics, logic.Name)
		}
		all = append(all, described)
	}
	return all
}

func (s *Server) replay(ctx context.Context, taskID string) (string, error) {
	earlier, err := s.store.Task(ctx, taskID)
	if err != nil {
		return "", err
	}
	again, err := earlier.Replay()
	if err != nil {
		return "", err
	}
	record := s.runOn(ctx, s.site.Load(), again, earlier.Process)
	return record.Task.TaskID, s.history.Save(context.WithoutCancel(ctx), record)
}
