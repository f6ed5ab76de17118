package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/inputs"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/batch/ledger"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/connect"
)

// A Source is where a batch's inputs come from: a [*File] or a [*Query].
type Source interface {
	// check refuses what it can before the output folder is touched. The other methods follow it.
	check(context.Context) error
	// identity differs if the inputs may.
	identity() string
	frame() inputs.Frame
	// open gives every input from the first. Those up to started must be the same as in earlier runs.
	open(ctx context.Context, folder *ledger.Folder, started int64) (*inputs.Reader, inputs.Survey, error)
}

func identify(parts ...any) string {
	text, _ := json.Marshal(parts)
	return string(text)
}

// A File is a source that can be read twice.
type File struct {
	// Path is where it is, and Name what to call it.
	Path, Name string
	Options    inputs.Options

	survey inputs.Survey
}

func (f *File) check(ctx context.Context) (err error) {
	if f.survey, err = inputs.Scan(ctx, f.Path, f.Options); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

func (f *File) identity() string {
	o := f.Options
	return identify("file", f.survey.Digest(), o.Format, o.Encoding, o.Delimiter, o.Skip, o.Key)
}

func (f *File) frame() inputs.Frame { return f.survey.Frame }

func (f *File) open(context.Context, *ledger.Folder, int64) (*inputs.Reader, inputs.Survey, error) {
	reader, err := f.survey.Open(f.Path, f.Options)
	return reader, f.survey, err
}

// A Query is a source of rows in the order of a key.
type Query struct {
	Connection, SQL, Key string
	Pools                *connect.Pools
	// Selected tells that this run has its rows already, from before the host was restarted.
	Selected bool
}

const spoolFile = "rows"

func (*Query) check(context.Context) error { return nil }
func (q *Query) identity() string          { return identify("query", q.Connection, q.SQL, q.Key) }
func (*Query) frame() inputs.Frame         { return inputs.FrameOfSpool }

// open selects the rows that no task has seen anew, as the table may have changed since the last run.
func (q *Query) open(ctx context.Context, folder *ledger.Folder, started int64) (_ *inputs.Reader, survey inputs.Survey, err error) {
	spool := folder.Path(spoolFile)
	if !q.Selected {
		rows := func(after database.Position) iter.Seq2[database.Row, error] {
			return q.Pools.Rows(ctx, q.Connection, q.SQL, q.Key, after)
		}
		if err := inputs.Spool(spool, started, rows); err != nil {
			return nil, survey, fmt.Errorf("--source %s: %w", q.Connection, err)
		}
	}
	if survey, err = inputs.Scan(ctx, spool, inputs.Options{Format: inputs.Spooled}); err != nil {
		return nil, survey, err
	}
	reader, err := survey.Open(spool, inputs.Options{Format: inputs.Spooled})
	return reader, survey, err
}
