// Package batch runs a process once for each of many inputs, and judges the whole.
package batch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/ledger"
	"github.com/loc-host/loc-host/engine"
)

// A Batch is one run, or the rest of one.
type Batch struct {
	Process *engine.Process
	// Assessor, if there is one, runs last, with the summary as its body.
	Assessor *engine.Process
	// Task is the input of every task, but for its body.
	Task   engine.Input
	Source Source

	// Dir is the output folder. Resume allows it to hold an earlier run on the same inputs.
	Dir    string
	Resume bool
	// Crash is why the host died just before, if it did.
	Crash string

	Parallel, Retries int
	Threshold         ledger.Threshold
	Observer          Observer
	// Distribution, if there is one, has the inputs run elsewhere.
	Distribution *Distribution
}

// An Observer is told how a batch is going.
type Observer interface {
	// Begin comes before any input runs. The note, if any, says what was taken for granted.
	Begin(total int64, already ledger.Progress, note string)
	// Progress comes several times a second.
	Progress(ledger.Progress)
	// Note says what a distributed batch is waiting for.
	Note(string)
}

// A StartError means that nothing ran.
type StartError struct{ error }

func (e StartError) Unwrap() error { return e.error }

// ErrStuck means that the batch has saved its progress, and wants to be resumed in a new process:
// this one has a task that cannot be stopped.
var ErrStuck = errors.New("a task cannot be interrupted")

// Run runs the inputs that have no outcome yet. When ctx ends, it lets those that are running
// finish, and gives the context's cause.
func (b *Batch) Run(ctx context.Context) (ledger.Verdict, error) {
	if err := b.Source.check(ctx); err != nil {
		return ledger.Verdict{}, StartError{err}
	}
	folder, err := ledger.Open(b.Dir, b.Resume)
	if err != nil {
		return ledger.Verdict{}, StartError{err}
	}
	defer folder.Close()
	if err := folder.Claim(b.Source.identity(), b.Source.frame()); err != nil {
		return ledger.Verdict{}, StartError{err}
	}

	verdict := folder.Verdict()
	if verdict == nil {
		if verdict, err = b.runIn(ctx, folder); err != nil {
			return ledger.Verdict{}, err
		}
	}
	verdict.Summary = verdict.Summary.Judge(b.Threshold)
	if b.Assessor != nil && b.Assessor.Digest() != verdict.Assessor { // it is new to a run that had ended
		verdict.Objection, verdict.Assessor = b.runAssessor(ctx, verdict.Summary).Error, b.Assessor.Digest()
	}
	verdict.Summary.Passed = verdict.Summary.Passed && verdict.Objection == nil
	return *verdict, folder.End(*verdict, folder.Path(spoolFile))
}

func (b *Batch) runIn(ctx context.Context, folder *ledger.Folder) (*ledger.Verdict, error) {
	if folder.Offer() != "" && b.Distribution == nil {
		return nil, StartError{fmt.Errorf("workers may have results for the run in %s: resume it with --distribute, or if its database is gone, delete %s", b.Dir, folder.OfferFile())}
	}
	book, err := folder.Ledger(b.Source.frame())
	if err != nil {
		return nil, StartError{err}
	}
	defer book.Close()
	reader, survey, err := b.Source.open(ctx, folder, book.Progress().Started)
	if err != nil {
		return nil, StartError{errors.Join(err, book.Flush())}
	}
	defer reader.Close()

	b.Observer.Begin(survey.Count, book.Progress(), reader.Note)
	stop := b.watch(book)
	if source := (&unfinished{reader: reader, book: book}); b.Distribution != nil {
		err = newDistributor(b, folder, source, survey.Count).run(ctx)
	} else {
		err = newScheduler(b, book).run(ctx, source)
	}
	stop()
	if err != nil {
		return nil, firstOf(err, book.Flush(), book.Sync())
	}

	summary, err := book.Complete(b.Threshold)
	if err != nil {
		return nil, err
	}
	verdict := &ledger.Verdict{Summary: summary}
	if b.Assessor != nil {
		verdict.Assessor = b.Assessor.Digest()
	}
	verdict.Objection, err = b.assess(ctx, book, summary)
	return verdict, err
}

// firstOf prefers a failure to save to the reason for stopping.
func firstOf(stopped error, saving ...error) error {
	for _, err := range saving {
		if err != nil {
			return err
		}
	}
	return stopped
}

// watch shows progress and saves it, until it is stopped. The ledger keeps any error for the scheduler.
func (b *Batch) watch(book *ledger.Ledger) (stop func()) {
	const tick, ticksPerSync = 50 * time.Millisecond, 20
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := 1; ; ticks++ {
			select {
			case <-stopping:
				return
			case <-time.After(tick):
			}
			_ = book.Flush()
			if b.Observer.Progress(book.Progress()); ticks%ticksPerSync == 0 {
				_ = book.Sync()
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// assess runs the assessor once in the life of a run, and gives what it threw.
func (b *Batch) assess(ctx context.Context, book *ledger.Ledger, summary ledger.Summary) (*engine.Error, error) {
	if book.Progress().Assessed == nil && b.Assessor != nil {
		var line ledger.Line
		if inFlight, _ := book.InFlight(ledger.Assessment); inFlight && b.Crash != "" {
			line = crashLine(ledger.Assessment, b.Crash)
		} else if err := book.Start(ledger.Assessment, true); err != nil {
			return nil, err
		} else {
			line = b.runAssessor(ctx, summary)
		}
		if err := book.Finish(line, nil); err != nil {
			return nil, err
		}
	}
	if assessed := book.Progress().Assessed; assessed != nil {
		return assessed.Error, nil
	}
	return nil, nil
}

func (b *Batch) runAssessor(ctx context.Context, summary ledger.Summary) ledger.Line {
	input := b.Task
	input.Body = summary.JSON()
	return runTask(ctx, b.Assessor, ledger.Assessment, input).line
}
