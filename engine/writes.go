package engine

import (
	"context"
	"sync"

	"github.com/loc-host/loc-host/engine/agent"
)

// A writeLog counts a task's writes. It goes on after the record has ended, because a transaction is rolled
// back only then.
type writeLog struct {
	mu sync.Mutex
	// sent leaves out those that were rolled back. unknown includes those that are under way.
	sent, unknown int
}

// BeginWrite implements [agent.WriteLog].
func (l *writeLog) BeginWrite(ctx context.Context) (end func(agent.Outcome), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Whoever ended the context may have found that the task has sent nothing, and run it again.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	l.sent++
	l.unknown++
	return l.endWrite, nil
}

func (l *writeLog) endWrite(outcome agent.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if outcome != agent.Unknown {
		l.unknown--
	}
	if outcome == agent.RolledBack {
		l.sent--
	}
}

// HasWritten tells whether the task has sent a write that was not rolled back.
func (l *writeLog) HasWritten() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sent > 0
}

func (l *writeLog) inDoubt() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.unknown > 0
}
