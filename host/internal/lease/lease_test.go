package lease_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/loc-host/loc-host/host/internal/lease"
	"github.com/loc-host/loc-host/host/internal/state"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func open(t *testing.T, location string) *state.DB {
	db := must.Get(state.Open(t.Context(), location))
	t.Cleanup(func() { must.Do(db.Close()) })
	return db
}

func onBoth(t *testing.T, test func(*testing.T, *state.DB)) {
	if testing.Short() {
		t.Skip("it waits for heartbeats")
	}
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		test(t, open(t, t.TempDir()))
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		test(t, open(t, testdb.PostgreSQL(t).URL()))
	})
}

func join(t *testing.T, db *state.DB, options lease.Options) *lease.Node {
	node := must.Get(lease.Join(t.Context(), db, options))
	t.Cleanup(func() { must.Do(node.Close()) })
	return node
}

func isAlive(db *state.DB, id string) (alive bool) {
	must.Do(db.Read.QueryRow(`SELECT EXISTS (SELECT 1 FROM leases WHERE id = $1)`, id).Scan(&alive))
	return alive
}

func TestAServerEndsOnlyItsPredecessorsLeases(t *testing.T) {
	db := open(t, t.TempDir())
	must.Get(db.Write.Exec(`INSERT INTO leases (id) VALUES ('killed')`))
	command := join(t, db, lease.Options{})
	server := join(t, db, lease.Options{Exclusive: true})
	if isAlive(db, "killed") || !isAlive(db, command.Lease().ID()) {
		t.Error("want the killed server's lease dead, and the command's alive")
	}
	must.Do(server.Lease().Hold(t.Context()))
	must.Do(server.Close())
	if err := server.Lease().Hold(t.Context()); !errors.Is(err, lease.ErrLost) || isAlive(db, server.Lease().ID()) {
		t.Errorf("the lease outlives Close: Hold gives %v", err)
	}
}

func TestOneServerForASQLiteState(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for the lock")
	}
	t.Parallel()
	db := open(t, t.TempDir())
	first := join(t, db, lease.Options{Exclusive: true})
	if _, err := lease.Join(t.Context(), db, lease.Options{Exclusive: true}); !errors.Is(err, lease.ErrInUse) {
		t.Errorf("Join: %v", err)
	}
	if !isAlive(db, first.Lease().ID()) {
		t.Error("the refused server ended the first one's lease")
	}
}

func TestAnIdleSQLiteServerWritesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for heartbeats")
	}
	t.Parallel()
	db := open(t, t.TempDir())
	join(t, db, lease.Options{Exclusive: true})
	var before, after int
	must.Do(db.Write.QueryRow(`PRAGMA data_version`).Scan(&before))
	time.Sleep(2500 * time.Millisecond)
	must.Do(db.Write.QueryRow(`PRAGMA data_version`).Scan(&after))
	if before != after {
		t.Error("the database has changed")
	}
}

func TestALostLeaseIsReplaced(t *testing.T) {
	onBoth(t, func(t *testing.T, db *state.DB) {
		node := join(t, db, lease.Options{})
		first := node.Lease()
		must.Get(db.Write.Exec(`DELETE FROM leases`))
		<-first.Lost()
		if err := first.Hold(t.Context()); !errors.Is(err, lease.ErrLost) {
			t.Errorf("Hold: %v", err)
		}
		must.Eventually(t, "a new lease", func() bool { return node.Lease() != first })
		must.Do(node.Lease().Hold(t.Context()))
	})
}

func TestAnAbsenceOfTheDatabase(t *testing.T) {
	onBoth(t, func(t *testing.T, db *state.DB) {
		held := join(t, db, lease.Options{}).Lease()
		must.Get(db.Write.Exec(`INSERT INTO leases (id, renewed) VALUES ('silent', 0)`))
		must.Get(db.Write.Exec(`ALTER TABLE leases RENAME TO away`))
		time.Sleep(5100 * time.Millisecond)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if err := held.Hold(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Hold without renewals: %v", err)
		}

		returned := time.Now()
		must.Get(db.Write.Exec(`ALTER TABLE away RENAME TO leases`))
		must.Do(held.Hold(t.Context()))
		must.Eventually(t, "the silent lease's end", func() bool { return !isAlive(db, "silent") })
		if after := time.Since(returned); after < lease.Expiry {
			t.Errorf("a lease expired %v after the database's return", after)
		}
		must.Do(held.Hold(t.Context()))
	})
}
