package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/pause"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/queue"
	"github.com/loc-host/loc-host/engine"
)

// A Worker runs chunks of every distributed batch whose code it has.
type Worker struct {
	Queue *queue.Batches
	// Processes are the code that it has, by name.
	Processes map[string]*engine.Process
	// Host gives one with this machine's connections, and a batch's limit for a payload.
	Host     func(maxPayload int64) *engine.Host
	Parallel int
	// SlotsFile outlives a crash of the worker. Crash is why it died just before, if it did.
	SlotsFile, Crash string

	OnLog func(engine.LogEntry)
	// Ready is called once it looks for batches. Info is told what it does, and Note of troubles.
	Ready      func()
	Info, Note func(string)

	slots *slots
	stop  context.CancelCauseFunc
}

// Run works until ctx ends or a task is stuck. It then hands back what it has not started, lets the
// running inputs finish, and gives the cause.
func (w *Worker) Run(ctx context.Context) (err error) {
	ctx, w.stop = context.WithCancelCause(ctx)
	defer w.stop(nil)
	if err := w.reportCrash(ctx); err != nil {
		return err
	}
	if w.slots, err = openSlots(w.SlotsFile, w.Parallel); err != nil {
		return err
	}
	defer w.slots.close()

	var all sync.WaitGroup
	defer all.Wait()
	all.Go(func() {
		for w.Queue.Sweep(ctx) == nil && pause.For(ctx, time.Hour) {
		}
	})
	w.Ready()
	w.follow(ctx, &all)
	return context.Cause(ctx)
}

// reportCrash ends the chunks that the worker held when it died, naming the input that each was at.
func (w *Worker) reportCrash(ctx context.Context) error {
	if w.Crash == "" {
		return nil
	}
	running := readSlots(w.SlotsFile)
	orphans, err := w.Queue.Orphans(ctx)
	for _, orphan := range orphans {
		var last report
		if index, ok := running[orphan.Job]; ok {
			last = report{Crash: w.Crash, Suspect: index}
		}
		if err := orphan.End(ctx, last.encode()); err != nil {
			return err
		}
	}
	return err
}

// follow joins each batch that is on offer, and leaves it when it no longer is.
func (w *Worker) follow(ctx context.Context, all *sync.WaitGroup) {
	const lookEvery = 100 * time.Millisecond
	joined := map[string]context.CancelFunc{}
	for going := true; going; going = pause.For(ctx, lookEvery) {
		offered, err := w.Queue.Offered(ctx)
		if err != nil {
			return // as ctx has ended
		}
		for id, leave := range joined {
			if !slices.Contains(offered, id) {
				leave()
				delete(joined, id)
			}
		}
		for _, id := range offered {
			if joined[id] == nil {
				ctx, leave := context.WithCancel(ctx)
				joined[id] = leave
				all.Go(func() { w.join(ctx, w.Queue.Offer(id)) })
			}
		}
	}
}

func (w *Worker) join(ctx context.Context, offer queue.Offer) {
	seat := offer.Seat()
	defer seat.Vacate(ctx)
	settings, err := seat.Ask(ctx)
	if err != nil {
		return // as ctx has ended
	}
	runner, err := w.accept(settings)
	if err != nil {
		w.Note(err.Error())
		seat.Refuse(ctx)
		return
	}
	w.Info("working on a batch of " + runner.process.Identity().Name)
	w.work(ctx, offer, seat, runner)
}

func (w *Worker) work(ctx context.Context, offer queue.Offer, seat queue.Seat, runner runner) {
	var attending sync.WaitGroup
	defer attending.Wait()
	saving, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	attending.Go(func() {
		seat.Work(ctx, w.Parallel)
		// A worker that is leaving waits for the database only as long as its results could still count.
		leaving, cancel := context.WithTimeout(saving, runner.process.Timeout()+time.Minute)
		defer cancel()
		seat.Finish(leaving)
		giveUp()
	})
	err := offer.Take(ctx, w.Parallel, func(c *queue.Chunk) {
		if err := (&shift{Worker: w, runner: runner, chunk: c, saving: saving}).run(ctx); err != nil {
			w.Note(err.Error())
		}
	})
	if err != nil && ctx.Err() == nil {
		w.stop(err)
	}
}

// accept gives this worker's code with a batch's settings.
func (w *Worker) accept(settings []byte) (runner, error) {
	t, err := decode[terms](settings)
	if err != nil || t.Protocol != protocol {
		return runner{}, errors.New("a batch comes from another version of loc-host, so this worker takes none of it")
	}
	for _, process := range w.Processes {
		if process.Digest() == t.Code {
			process, err := w.Host(t.MaxPayload).Configure(process, t.Settings)
			return runner{process, engine.Input{Variables: t.Variables, OnLog: w.OnLog}, t.Retries}, err
		}
	}
	why := fmt.Sprintf("this worker has no process %q, nor its code under another name", t.Settings.Name)
	if w.Processes[t.Settings.Name] != nil {
		why = fmt.Sprintf("this worker's code of %q differs from the batch's", t.Settings.Name)
	}
	return runner{}, errors.New(why + ", so it takes none of that batch: give it the same files, and start it again")
}
