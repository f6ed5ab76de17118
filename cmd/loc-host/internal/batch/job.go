package batch

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/inputs"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/ledger"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/pause"
	"github.com/loc-host/loc-host/engine"
)

// A job is an input that has no outcome yet.
type job struct {
	inputs.Input
	index int64
	alone bool
}

// A job takes at most a mostRoom of the memory for jobs, so that large inputs cannot keep workers
// idle, and at least a leastRoom.
const leastRoom, mostRoom = 1 << 10, 4 << 20

func (j job) room() int64 { return min(int64(len(j.Body)+len(j.Raw)+leastRoom), mostRoom) }

// key makes 7 and "7" one key, as a database would.
func (j job) key() string { return string(bytes.Trim(j.Key, `"`)) }

// unfinished gives the inputs that have no outcome.
type unfinished struct {
	reader *inputs.Reader
	book   *ledger.Ledger
	index  int64 // of the last that was read
}

// next gives io.EOF after the last.
func (u *unfinished) next(ctx context.Context) (job, error) {
	for ctx.Err() == nil {
		input, err := u.reader.Next()
		if err != nil {
			return job{}, err
		}
		if u.index++; !u.book.IsDone(u.index) {
			return job{Input: input, index: u.index}, nil
		}
	}
	return job{}, context.Cause(ctx)
}

// A runner gives jobs their tries, in a local batch as in a worker.
type runner struct {
	process *engine.Process
	task    engine.Input
	retries int
}

// An ending is what has come of a job's tries.
type ending struct {
	line ledger.Line
	// stuck and reached are what [engine.Task] says of any of them.
	stuck, reached bool
}

var jsonHeader = http.Header{"Content-Type": {"application/json"}}

// run gives false if ctx ended between two tries, or if goOn did not allow the next.
func (r runner) run(ctx context.Context, j job, goOn func() bool) (end ending, ok bool) {
	input := r.task
	input.Body, input.Header, input.Item = j.Body, jsonHeader, &engine.Item{Index: j.index, Key: j.Key}

	end = runTask(ctx, r.process, j.index, input)
	pauses := backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 10 * time.Second}
	for tries := 0; tries < r.retries && mayRetry(end.line) && !end.stuck; tries++ {
		if !wait(ctx, pauses.NextBackOff(), goOn) {
			return end, false
		}
		reached := end.reached
		end = runTask(ctx, r.process, j.index, input)
		end.reached = end.reached || reached
	}
	return end, true
}

// wait asks goOn at its start, at its end and every second between.
func wait(ctx context.Context, left time.Duration, goOn func() bool) bool {
	for ; goOn(); left -= time.Second {
		if left <= 0 {
			return true
		}
		if !pause.For(ctx, min(left, time.Second)) {
			break
		}
	}
	return false
}

// mayRetry leaves out an input that was refused, and one whose write may have happened.
func mayRetry(line ledger.Line) bool {
	return line.Error != nil && line.TaskStatus != nil && line.Error.Field("inDoubt") != "true"
}

// runTask lets a task finish even if the batch is being stopped, so that it need not run twice.
func runTask(ctx context.Context, process *engine.Process, index int64, input engine.Input) ending {
	task, err := process.Run(context.WithoutCancel(ctx), input)
	if err != nil {
		return ending{line: inputError(index, err.Error())}
	}
	return ending{ledger.TaskLine(index, task), task.Stuck(), task.Reached()}
}

func inputError(index int64, message string) ledger.Line {
	return ledger.HostLine(index, nil, "InputError", message)
}

func systemError(index int64, message string) ledger.Line {
	return ledger.HostLine(index, new(engine.SystemError), "SystemError", message)
}

func crashLine(index int64, cause string) ledger.Line {
	return systemError(index, "the task crashed the host ("+cause+")")
}
