package session

import "context"

// sendCounting counts the rows of DML with RETURNING, which MariaDB sends in place of a count.
func (b *mysql) sendCounting(ctx context.Context, s *Session, r *request) error {
	r.sink = drain{}
	err := b.sendWatched(ctx, s, r)
	r.sink, r.affected = nil, int64(r.returned)
	if err != nil || len(r.columns.Names) > 0 {
		return err
	}
	// The word was a name, and the driver keeps a query's count to itself.
	return s.conn.QueryRowContext(ctx, "SELECT ROW_COUNT()").Scan(&r.affected)
}

// A drain is a [Sink] that keeps nothing.
type drain struct{}

func (drain) Reset(Columns)   {}
func (drain) Add([]any) error { return nil }
