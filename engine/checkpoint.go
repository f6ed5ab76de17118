package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/loc-host/loc-host/engine/internal/railway"
	"github.com/loc-host/loc-host/internal/ids"
)

// A Checkpoint is the logic that a task has reached, with the session and the answer as they stood when that logic
// began. With the task's input, it is all that the task needs to go on: see [Input.Checkpoint].
//
// Its JSON form leaves out Session and Result, which may be large and seldom change.
type Checkpoint struct {
	// Place is the index of the logic in the task's record.
	Place int `json:"place"`
	// Session has values that are a string, a []byte or a json.RawMessage. It is empty if SessionLost is set,
	// as it is past 64 MiB.
	Session     map[string]any `json:"-"`
	SessionLost bool           `json:"sessionLost,omitempty"`

	Result         json.RawMessage `json:"-"`
	ResultEncoding string          `json:"resultEncoding,omitempty"`
	HTTPStatusCode int             `json:"httpStatusCode,omitempty"`
	HTTPHeader     http.Header     `json:"httpHeaders,omitempty"`

	// Undo has the places of the logics whose undo is due if the task fails, in the order in which they ran.
	Undo []int `json:"undo,omitempty"`
	// KeySeed is what the task's idempotency keys derive from.
	KeySeed string `json:"keySeed"`
	// NotBefore is when a [Waiting] task goes on.
	NotBefore time.Time `json:"notBefore,omitzero"`
	// Abandon, if the caller sets it, ends a Waiting task for that reason instead: as a [SystemError], with its undos.
	// For a task that was cut short, it rules out another try.
	Abandon string `json:"-"`
	// Task is the record so far. It is nil for a task that has failed, whose own record is complete.
	Task *Task `json:"task,omitempty"`
}

// A Journal makes a task's checkpoints durable. It is given one before the first write of each run, undo and
// handleError, which is not sent until that is durable, and one after each of those that wrote.
type Journal interface {
	// Save must not block. Each checkpoint replaces the one before. wait returns once this one is durable.
	Save(*Checkpoint) (wait func(context.Context) error)
}

// Checkpoint gives the checkpoint of a task that has failed or is [Waiting], or else nil. It is not in the JSON form.
func (t *Task) Checkpoint() *Checkpoint {
	if t.checkpoint == nil || t.Status == Complete {
		return nil
	}
	checkpoint := *t.checkpoint
	if t.Status == Waiting {
		checkpoint.Task = t
	}
	return &checkpoint
}

// save gives the journal a checkpoint, with the record so far. It gives nil if there is no journal.
func (r *recorder) save() (wait func(context.Context) error) {
	if r.input.Journal == nil {
		return nil
	}
	checkpoint := r.checkpointNow()
	checkpoint.Session = maps.Clone(checkpoint.Session)
	checkpoint.Task = r.task.clone()
	checkpoint.Task.Logs = r.log.entries()
	checkpoint.Task.DurationMs = milliseconds(time.Since(r.started))
	discardAnswer(checkpoint.Task)
	r.writes.listIn(checkpoint.Task.Logics)
	return r.input.Journal.Save(checkpoint)
}

func (r *recorder) checkpointNow() *Checkpoint {
	checkpoint := r.checkpoint
	checkpoint.Undo = slices.Clone(checkpoint.Undo)
	checkpoint.SessionLost = checkpoint.SessionLost || !r.session.Fits()
	if !checkpoint.SessionLost {
		checkpoint.Session = r.session.Kept
	}
	return &checkpoint
}

// ErrNeedsForce is in the error of [Process.Resume] if resuming could do a write twice, so that a person must confirm it.
var ErrNeedsForce = errors.New("resuming could do it twice")

// Resume gives the checkpoint of a new task, which runs a failed task's logic and those after it on this process's
// code. Its error says why that is refused. force lets it repeat writes that may have taken effect.
func (p *Process) Resume(failed *Task, from *Checkpoint, force bool) (*Checkpoint, error) {
	switch {
	case failed.Status == Complete:
		return nil, errors.New("it is complete")
	case failed.Undone():
		return nil, errors.New("it was undone, so there is nothing to go on from: replay it")
	case from == nil:
		return nil, errors.New("it has no checkpoint: replay it")
	case from.SessionLost:
		return nil, fmt.Errorf("its checkpoint has no session, which was lost or past %d MiB: replay it", railway.MaxCheckpoint>>20)
	}
	place := p.placeOf(failed, from.Place)
	if place < 0 {
		return nil, fmt.Errorf("the process has no logic %s any more", failed.Logics[from.Place].Name)
	}
	if !force {
		if err := checkRepeat(failed, from.Place); err != nil {
			return nil, err
		}
		if err := p.checkOrder(failed, from.Place, place); err != nil {
			return nil, err
		}
	}

	task := newTask(p.plan, &railway.Job{TaskID: ids.New(), ExecutionID: ids.New(), Started: time.Now()})
	task.Status = Waiting
	task.Notes = failed.Notes
	for old, logic := range failed.Logics {
		if now := p.placeOf(failed, old); now >= 0 {
			task.Logics[now].UndoneBefore = logic.UndoneBefore
			task.Logics[now].Earlier = now < place && (logic.Earlier || slices.Contains(logic.Ran, FunctionRun))
		}
	}
	resumed := *from
	resumed.Place = place
	resumed.Undo = nil
	for _, old := range from.Undo {
		if now := p.placeOf(failed, old); now >= 0 {
			resumed.Undo = append(resumed.Undo, now)
		}
	}
	resumed.NotBefore = time.Time{}
	resumed.Task = task
	return &resumed, nil
}

// checkRepeat refuses to run a failed logic again if that could do a write twice, or if a handler has acted on the failure.
func checkRepeat(failed *Task, place int) error {
	idempotent := failed.Logics[place].Idempotent
	for _, logic := range failed.Logics[place:] {
		for _, write := range logic.Writes {
			switch {
			case !write.mayHaveEffect() || idempotent:
			case write.Function == "":
				return fmt.Errorf("%s sent a write (%s: %s), and %w", logic.Name, write, write.Outcome, ErrNeedsForce)
			default:
				return fmt.Errorf("the %s of %s sent a write (%s: %s), and %w", write.Function, logic.Name, write, write.Outcome, ErrNeedsForce)
			}
		}
	}
	return nil
}

// checkOrder refuses to go on if a logic that has done its work before the failed one now comes after it.
func (p *Process) checkOrder(failed *Task, oldPlace, place int) error {
	for old, logic := range failed.Logics[:oldPlace] {
		mayHaveWritten := logic.Earlier || slices.ContainsFunc(logic.Writes, Write.mayHaveEffect)
		if mayHaveWritten && !logic.Idempotent && p.placeOf(failed, old) > place {
			return fmt.Errorf("%s has done its work, but now comes after %s, and %w", logic.Name, failed.Logics[oldPlace].Name, ErrNeedsForce)
		}
	}
	return nil
}

// placeOf finds a logic of an earlier record among the process's, by its name. It gives -1 if it is gone.
func (p *Process) placeOf(earlier *Task, place int) int {
	name := earlier.Logics[place].Name
	namesakes := 0 // a file may be listed twice
	for _, logic := range earlier.Logics[:place] {
		if logic.Name == name {
			namesakes++
		}
	}
	for now, logic := range p.plan.Logics {
		if logic.Identity.Name != name {
			continue
		}
		if namesakes == 0 {
			return now
		}
		namesakes--
	}
	return -1
}
