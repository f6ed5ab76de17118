package batch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/inputs"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/ledger"
	"github.com/loc-host/loc-host/engine"
)

// A scheduler hands inputs to workers. Those with equal keys go to one worker, in input order.
type scheduler struct {
	*Batch
	book *ledger.Ledger
	stop context.CancelCauseFunc

	// room bounds the memory of the inputs that have been read and have no outcome.
	room     *semaphore.Weighted
	roomSize int64

	mu     sync.Mutex
	behind map[string][]job // for each key that a worker has, the inputs that wait for it
}

type job struct {
	inputs.Input
	index int64
	alone bool
}

const (
	// readAhead is the room beyond what the workers hold. A job takes at most a mostRoom of it, so
	// that large inputs cannot keep workers idle, and at least a leastRoom.
	readAhead           = 16 << 20
	leastRoom, mostRoom = 1 << 10, 4 << 20
)

func (j job) room() int64 { return min(int64(len(j.Body)+len(j.Raw)+leastRoom), mostRoom) }

// key makes 7 and "7" one key, as a database would.
func (j job) key() string { return string(bytes.Trim(j.Key, `"`)) }

func newScheduler(b *Batch, book *ledger.Ledger) *scheduler {
	size := readAhead + int64(min(b.Parallel, 16))*mostRoom + int64(b.Parallel)*leastRoom
	return &scheduler{Batch: b, book: book, room: semaphore.NewWeighted(size), roomSize: size, behind: map[string][]job{}}
}

// run gives nil when every input has its outcome.
func (s *scheduler) run(ctx context.Context, reader *inputs.Reader) error {
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)

	jobs := make(chan job, 256)
	var workers sync.WaitGroup
	for range s.Parallel {
		workers.Go(func() {
			for first := range jobs {
				s.work(ctx, first)
			}
		})
	}
	if err := s.dispatch(ctx, reader, jobs); err != nil {
		s.stop(err)
	}
	close(jobs)
	workers.Wait()
	return context.Cause(ctx)
}

func (s *scheduler) dispatch(ctx context.Context, reader *inputs.Reader, jobs chan<- job) error {
	for index := int64(1); ctx.Err() == nil; index++ {
		input, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if s.book.IsDone(index) {
			continue
		}
		next := job{Input: input, index: index}
		if inFlight, alone := s.book.InFlight(index); inFlight && s.Crash != "" {
			s.try(ctx, next, alone)
		} else if s.room.Acquire(ctx, next.room()) == nil && s.claim(next) {
			jobs <- next
		}
	}
	return nil
}

// try runs an input that was running when the host crashed, with no other beside it. One that
// crashed the host even so is to blame.
func (s *scheduler) try(ctx context.Context, suspect job, wasAlone bool) {
	if wasAlone {
		s.finish(s.crashLine(suspect.index), suspect)
	} else if s.room.Acquire(ctx, s.roomSize) == nil {
		defer s.room.Release(s.roomSize)
		suspect.alone = true
		s.runJob(ctx, suspect)
	}
}

// claim tells whether a job may start. If not, it waits behind the one with its key.
func (s *scheduler) claim(next job) bool {
	if next.Key == nil {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, taken := s.behind[next.key()]
	if taken {
		waiting = append(waiting, next)
	}
	s.behind[next.key()] = waiting
	return !taken
}

// work runs a job, and then each that waits behind it.
func (s *scheduler) work(ctx context.Context, current job) {
	for more := true; more; current, more = s.follower(current) {
		if ctx.Err() == nil {
			s.runJob(ctx, current)
		}
		s.room.Release(current.room())
	}
}

func (s *scheduler) follower(done job) (next job, ok bool) {
	if done.Key == nil {
		return next, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := s.behind[done.key()]
	if len(waiting) == 0 {
		delete(s.behind, done.key())
		return next, false
	}
	next, waiting[0] = waiting[0], job{}
	s.behind[done.key()] = waiting[1:]
	return next, true
}

var jsonHeader = http.Header{"Content-Type": {"application/json"}}

func (s *scheduler) runJob(ctx context.Context, j job) {
	if j.Malformed != "" {
		s.finish(inputError(j.index, j.Malformed), j)
		return
	}
	if err := s.book.Start(j.index, j.alone); err != nil {
		s.stop(err)
		return
	}
	input := s.Task
	input.Body, input.Header, input.Item = j.Body, jsonHeader, &engine.Item{Index: j.index, Key: j.Key}

	line, stuck := runTask(ctx, s.Process, j.index, input)
	pause := backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 10 * time.Second}
	for tries := 0; tries < s.Retries && mayRetry(line) && !stuck; tries++ {
		select {
		case <-ctx.Done():
			return // its tries go on when the run resumes
		case <-time.After(pause.NextBackOff()):
		}
		line, stuck = runTask(ctx, s.Process, j.index, input)
	}
	if s.finish(line, j); stuck {
		s.stop(ErrStuck)
	}
}

// mayRetry leaves out an input that was refused, and one whose write may have happened.
func mayRetry(line ledger.Line) bool {
	return line.Error != nil && line.TaskStatus != nil && line.Error.Field("inDoubt") != "true"
}

func (s *scheduler) finish(line ledger.Line, j job) {
	if err := s.book.Finish(line, j.Raw); err != nil {
		s.stop(err)
	}
}
