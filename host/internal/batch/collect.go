package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/loc-host/loc-host/host/internal/batch/ledger"
	"github.com/loc-host/loc-host/host/internal/queue"
)

// collect takes in the workers' reports, and makes ready again what their chunks have left undone.
func (d *distributor) collect(ctx context.Context) error {
	const checkEvery = 500 * time.Millisecond
	if time.Since(d.checked) > checkEvery {
		if err := d.offer.EndAbandoned(ctx); err != nil {
			return err
		}
		d.checked = time.Now()
	}
	ends, err := d.offer.Collect(ctx, d.takeReport)
	if err != nil {
		return err
	}
	lost := map[string]int{} // inputs, by worker
	for _, end := range ends {
		p := d.parcels[end.Chunk]
		if p == nil {
			continue // it is an earlier run's
		}
		if end.Lost {
			lost[end.Worker] += len(p.jobs())
			if err := d.countLoss(p); err != nil {
				return err
			}
		}
		d.lanes.release(p, 0)
		delete(d.parcels, end.Chunk)
	}
	for worker, inputs := range lost {
		d.Observer.Note(fmt.Sprintf("the worker on %s has fallen silent, so its inputs (%d) are taken back", worker, inputs))
	}
	return nil
}

func (d *distributor) takeReport(chunk int64, data []byte) error {
	var r report
	if err := json.Unmarshal(data, &r); err != nil {
		return fmt.Errorf("reading a worker's report: %w", err)
	}
	for _, outcome := range r.Outcomes {
		if err := d.finish(outcome); err != nil {
			return err
		}
	}
	if count := time.Duration(len(r.Outcomes)); count > 0 {
		// A mean of reports, rather than of inputs, so that it follows quickly when they get slower.
		if pace := max(r.Took/count, 1); d.pace == 0 {
			d.pace = pace
		} else {
			d.pace += (pace - d.pace) / 4
		}
	}
	if p := d.parcels[chunk]; p != nil && r.Keeps != 0 {
		d.lanes.release(p, r.Keeps)
	}
	return nil
}

// finish ignores an outcome that has come before.
func (d *distributor) finish(outcome ledger.Outcome) error {
	p := d.pending[outcome.Index]
	if p == nil {
		return nil
	}
	if err := d.book.Record(outcome, p.Raw); err != nil {
		return err
	}
	p.done, d.room = true, d.room-p.room()
	delete(d.pending, p.index)
	return nil
}

func (d *distributor) fail(line ledger.Line) error {
	outcome, err := line.Outcome()
	if err != nil {
		return err
	}
	return d.finish(outcome)
}

// countLoss keeps an input that takes a whole machine down from doing so for ever.
func (d *distributor) countLoss(p *parcel) error {
	const aloneAfter, mostLosses = 2, 5
	for _, j := range p.jobs() {
		if j.losses++; j.losses >= mostLosses {
			return d.fail(systemError(j.index, fmt.Sprintf("%d workers fell silent while they had this input", j.losses)))
		}
		j.alone = j.alone || j.losses >= aloneAfter
	}
	return nil
}

// A staff is the workers of a batch, as they were last counted.
type staff struct {
	queue.Census
	terms               []byte
	counted, emptySince time.Time
	said                string
}

// count also tells the workers that the batch is alive, and the user when it has none.
func (s *staff) count(ctx context.Context, offer queue.Offer, note func(string)) (err error) {
	const recountAfter, patience = 100 * time.Millisecond, time.Second
	if time.Since(s.counted) < recountAfter {
		return nil
	}
	if s.Census, err = offer.Renew(ctx, s.terms); err != nil {
		return err
	}
	if s.Slots > 0 || s.counted.IsZero() {
		s.emptySince, s.said = time.Now(), ""
	}
	if s.counted = time.Now(); time.Since(s.emptySince) > patience && s.said != s.lack() {
		s.said = s.lack()
		note(s.said)
	}
	return nil
}

func (s *staff) lack() string {
	if s.Unfit > 0 {
		return "waiting for a worker with the same code: each that there is has other code, or another version of loc-host"
	}
	return "waiting for a worker: start `loc-host worker DIR` with the same --state"
}
