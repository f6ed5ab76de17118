package queue

import (
	"context"
	"database/sql"
	"slices"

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

// JobSetStateIfRunningMany skips a batch of completed jobs, as each has deleted itself. On SQLite,
// looking for them costs a third of the queue's time, under the write lock.
func (e leanExecutor) JobSetStateIfRunningMany(ctx context.Context, params *riverdriver.JobSetStateIfRunningManyParams) ([]*rivertype.JobRow, error) {
	if !slices.ContainsFunc(params.State, func(s rivertype.JobState) bool { return s != rivertype.JobStateCompleted }) {
		return nil, nil
	}
	return e.Executor.JobSetStateIfRunningMany(ctx, params)
}
