package database

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/loc-host/loc-host/agents/database/internal/stall"
)

// A pool hands out sessions on one sql.DB.
type pool struct {
	settings Connection

	// opening guards the first write of the fields below it.
	opening sync.Mutex
	db      *sql.DB
	backend backend
	ledger  *ledger

	// stored tells, for each name that SQL has called, whether it is a function with side effects.
	stored memo[string, bool]
}

func (p *pool) open() (err error) {
	p.opening.Lock()
	defer p.opening.Unlock()
	if p.db != nil {
		return nil
	}
	db, dialect := p.settings.DB, p.settings.Dialect
	if p.settings.Open != nil {
		if db, dialect, err = p.settings.Open(); err != nil {
			return err
		}
	}
	if db == nil {
		return errors.New("it has no DB: set Connection.DB or Connection.Open")
	}
	if p.backend, err = dialect.backend(); err != nil {
		return err
	}
	p.db, p.ledger = db, newLedger(db.Stats().MaxOpenConnections)
	return nil
}

func (p *pool) acquire(ctx context.Context, owner *stall.Task) (*session, error) {
	if err := p.open(); err != nil {
		return nil, err
	}
	s := &session{pool: p, owner: owner}
	s.lock()
	defer s.unlock()
	if err := p.ledger.admit(ctx, s); err != nil {
		return nil, err
	}
	if err := s.connect(ctx); err != nil {
		p.ledger.remove(s)
		return nil, err
	}
	return s, nil
}
