package tables_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	_ "modernc.org/sqlite"

	"github.com/loc-host/loc-host/agents/internal/storetest"
	"github.com/loc-host/loc-host/agents/internal/tables"
	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/internal/groupcommit"
)

// A held writer stops before each commit, until the test lets it go on.
type held struct {
	*testing.T
	db     statedb.DB
	writer *groupcommit.Writer[string]
	goOn   chan struct{}
}

func withHeldWriter(t *testing.T, test func(held)) {
	synctest.Test(t, func(t *testing.T) {
		h := held{T: t, db: storetest.New(t, "SQLite"), goOn: make(chan struct{})}
		own := tables.New(statedb.Opened(h.db), tables.Schema{Owner: "test", Formats: [][]string{{"CREATE TABLE commits (changes TEXT)"}}})
		h.writer = tables.NewWriter(own, func(ctx context.Context, tx tables.Tx, changes []string) error {
			err := tx.Do(ctx, "INSERT INTO commits VALUES ($1)", strings.Join(changes, "+"))
			select {
			case <-h.goOn:
			case <-ctx.Done():
			}
			return err
		})
		test(h)
	})
}

// write starts a change. Its caller then either gives up, or waits for it to succeed.
func (h held) write(change string) (giveUp, wait func()) {
	ctx, cancel := context.WithCancel(h.Context())
	result := make(chan error, 1)
	go func() { result <- h.writer.Write(ctx, change, 0) }()
	synctest.Wait()
	want := func(wanted error) {
		if err := <-result; !errors.Is(err, wanted) {
			h.Errorf("%s: got %v, want %v", change, err, wanted)
		}
		synctest.Wait()
	}
	return func() { cancel(); want(context.Canceled) }, func() { want(nil) }
}

func (h held) commit() {
	h.goOn <- struct{}{}
	synctest.Wait()
}

func (h held) wantCommits(want string) {
	var got string
	if err := h.db.Pool.QueryRow("SELECT group_concat(changes, ' ') FROM commits").Scan(&got); err != nil || got != want {
		h.Errorf("the commits are %q, want %q (%v)", got, want, err)
	}
}

func TestGivingUpDoesNotFailThoseWhoShareTheCommit(t *testing.T) {
	withHeldWriter(t, func(h held) {
		_, first := h.write("first")
		early, _ := h.write("early")
		late, _ := h.write("late")
		_, patient := h.write("patient")
		early()
		h.commit()
		first()
		late()
		h.commit()
		patient()
		h.wantCommits("first late+patient")
	})
}

func TestACommitThatNobodyWaitsForIsRolledBack(t *testing.T) {
	withHeldWriter(t, func(h held) {
		begun, _ := h.write("begun")
		queued, _ := h.write("queued")
		queued()
		begun()
		_, next := h.write("next")
		h.commit()
		next()
		h.wantCommits("next")
	})
}
