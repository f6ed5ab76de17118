package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/riverqueue/river"

	"github.com/loc-host/loc-host/host/internal/execution"
)

// Enqueue returns once the execution is durable. It gives [ErrFull] if far too much is waiting.
func (q *Queue) Enqueue(ctx context.Context, e *execution.Execution) error {
	if q.open.Err() != nil {
		return ErrStopped
	}
	p, err := pack(e)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := q.backlog.admit(ctx, q.options.State.Read, p.size()); err != nil {
		return err
	}
	err = q.write(ctx, p.size(), func(ctx context.Context, tx *sql.Tx) error { return q.insert(ctx, tx, e, p) })
	if err != nil {
		return fmt.Errorf("storing the execution: %w", err)
	}
	q.bell.ring()
	return nil
}

// Pending gives an execution, without its payload, until the last record of each of its tasks is saved. Then it gives nil.
func (q *Queue) Pending(ctx context.Context, executionID string) (*execution.Execution, error) {
	var p packed
	err := q.options.State.Read.QueryRowContext(ctx, `SELECT head FROM queue_executions WHERE id = $1`, executionID).Scan(&p.head)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return p.unpack()
}

func (q *Queue) insert(ctx context.Context, tx *sql.Tx, e *execution.Execution, p packed) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO queue_executions (id, trigger_id, size, head, body) VALUES ($1, $2, $3, $4, $5)`,
		e.ID, e.Trigger.ID, p.size(), p.head, p.body)
	if err != nil {
		return err
	}
	opts := &river.InsertOpts{Priority: 2}
	if e.Trigger.Type == execution.Schedule {
		opts.Priority = 1 // a turn does not wait behind a backlog of requests
	}
	var jobs []river.InsertManyParams
	for _, process := range slices.Compact(slices.Sorted(slices.Values(e.Processes))) {
		if _, err := tx.ExecContext(ctx, `INSERT INTO queue_tasks (execution_id, process) VALUES ($1, $2)`, e.ID, process); err != nil {
			return err
		}
		jobs = append(jobs, river.InsertManyParams{Args: jobArgs{e.ID, process, p.size(), q.options.Process(process).Timeout}, InsertOpts: opts})
	}
	_, err = q.river.InsertManyTx(ctx, tx, jobs)
	return err
}

// packed is an execution as it is stored. The body stays out of the JSON, which would copy and grow it.
type packed struct{ head, body []byte }

func (p packed) size() int64 { return int64(len(p.head) + len(p.body)) }

func pack(e *execution.Execution) (p packed, err error) {
	if len(e.Processes) == 0 {
		return p, errors.New("an execution needs at least one process")
	}
	head := *e
	if e.Request != nil {
		request := *e.Request
		p.body, request.Body = request.Body, nil
		head.Request = &request
	}
	p.head, err = json.Marshal(head)
	return p, err
}

func (p packed) unpack() (*execution.Execution, error) {
	e := new(execution.Execution)
	if err := json.Unmarshal(p.head, e); err != nil {
		return nil, err
	}
	if e.Request != nil {
		e.Request.Body = p.body
	}
	return e, nil
}
