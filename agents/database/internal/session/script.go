package session

import (
	"context"
	"fmt"
)

// runScript runs several statements, as one transaction if they allow it.
func (s *Session) runScript(ctx context.Context, script []*request) (affected int64, err error) {
	atomic := s.tx == nil
	for _, r := range script {
		atomic = atomic && r.FitsTransaction()
	}
	if !atomic {
		return s.runEach(ctx, script)
	}
	if err := s.Begin(ctx, script[0].site); err != nil {
		return 0, err
	}
	s.tx.own = true
	if affected, err = s.runEach(ctx, script); err != nil {
		s.Rollback(ctx)
		return 0, fmt.Errorf("%w; none of the statements took effect", err)
	}
	return affected, s.Commit(ctx, script[0].site)
}

func (s *Session) runEach(ctx context.Context, script []*request) (affected int64, err error) {
	for i, r := range script {
		if err := s.run(ctx, r); err != nil {
			if i > 0 && s.tx == nil {
				err = fmt.Errorf("%w; the statements before it have run", err)
			}
			return 0, fmt.Errorf("statement %d of %d: %w", i+1, len(script), err)
		}
		affected += r.affected
	}
	return affected, nil
}
