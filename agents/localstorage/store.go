package localstorage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/loc-host/loc-host/agents/internal/tables"
	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/internal/groupcommit"
)

type store struct {
	tables *tables.Tables
	writer *groupcommit.Writer[entry]
}

type entry struct {
	id, value []byte
	life      time.Duration
}

func newStore(open statedb.Opener) *store {
	own := tables.New(open, tables.Schema{Owner: "local storage", Formats: [][]string{{
		"CREATE TABLE local_storage (id BYTEA PRIMARY KEY, expires BIGINT NOT NULL, value BYTEA NOT NULL)",
		"CREATE INDEX local_storage_expires ON local_storage (expires)",
	}}})
	return &store{own, tables.NewWriter(own, write)}
}

// read gives nil if there is no such value.
func (s *store) read(ctx context.Context, id []byte, limit int64) (value []byte, err error) {
	db, err := s.tables.DB(ctx)
	if err != nil {
		return nil, err
	}
	const query = `SELECT CASE WHEN length(value) <= CAST($1 AS BIGINT) THEN value END FROM local_storage WHERE id = $2 AND expires > $3`
	err = db.Read.QueryRowContext(ctx, query, limit, id, time.Now().UnixMilli()).Scan(&value)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err == nil && value == nil:
		return nil, fmt.Errorf("the value has more than the %d bytes that the memory limit allows", limit)
	}
	return value, err
}

func write(ctx context.Context, tx tables.Tx, entries []entry) error {
	now, latest := time.Now(), map[string][]any{}
	for _, e := range entries {
		var expires int64 // a removal is past by any machine's clock
		if e.life > 0 {
			expires = now.Add(e.life).UnixMilli()
		}
		latest[string(e.id)] = []any{e.id, expires, e.value}
	}
	// Machines that lock rows in the same order cannot deadlock.
	var rows [][]any
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		rows = append(rows, latest[id])
	}
	const replace = "ON CONFLICT (id) DO UPDATE SET expires = excluded.expires, value = excluded.value"
	if err := tx.Insert(ctx, "local_storage", rows, replace); err != nil {
		return err
	}
	return sweep(ctx, tx, now, len(rows)+100)
}

// sweep deletes some expired rows. Each write may delete more than it adds, so they cannot pile up.
func sweep(ctx context.Context, tx tables.Tx, now time.Time, most int) error {
	expired := "SELECT id FROM local_storage WHERE expires <= $1 ORDER BY expires LIMIT $2"
	if tx.Postgres { // a locked row may be getting a new value
		return tx.Do(ctx, "DELETE FROM local_storage WHERE id = ANY (ARRAY ("+expired+" FOR UPDATE SKIP LOCKED))", now.UnixMilli(), most)
	}
	return tx.Do(ctx, "DELETE FROM local_storage WHERE id IN ("+expired+")", now.UnixMilli(), most)
}
