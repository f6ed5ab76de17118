package queue

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

// A leanDriver spares the database two kinds of work that the queue has no use for: notifications, and
// completing jobs. River may change its driver interface in any version, so an upgrade may need work here.
type leanDriver struct {
	riverdriver.Driver[*sql.Tx]
	bell bell
}

func (d leanDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener { return d.bell }
func (d leanDriver) GetExecutor() riverdriver.Executor                                 { return leanExecutor{d.Driver.GetExecutor()} }

func (leanDriver) SupportsListener() bool     { return true }
func (leanDriver) SupportsListenNotify() bool { return false }

type leanExecutor struct{ riverdriver.Executor }

// JobSetStateIfRunningMany leaves out completed jobs. Each has deleted itself, or has been given to
// another node, whose job River would complete. On SQLite, looking for them also costs a third of the
// queue's time, under the write lock.
func (e leanExecutor) JobSetStateIfRunningMany(ctx context.Context, params *riverdriver.JobSetStateIfRunningManyParams) ([]*rivertype.JobRow, error) {
	rest, states := *params, params.State
	if rest.ID = unfinished(params.ID, states); rest.ID == nil {
		return nil, nil
	}
	rest.Attempt, rest.ErrData, rest.State = unfinished(params.Attempt, states), unfinished(params.ErrData, states), unfinished(states, states)
	rest.FinalizedAt, rest.ScheduledAt = unfinished(params.FinalizedAt, states), unfinished(params.ScheduledAt, states)
	rest.MetadataDoMerge, rest.MetadataUpdates = unfinished(params.MetadataDoMerge, states), unfinished(params.MetadataUpdates, states)
	return e.Executor.JobSetStateIfRunningMany(ctx, &rest)
}

func unfinished[T any](values []T, states []rivertype.JobState) (kept []T) {
	for i, value := range values {
		if states[i] != rivertype.JobStateCompleted {
			kept = append(kept, value)
		}
	}
	return kept
}
