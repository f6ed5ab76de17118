package database

import (
	"context"
	"errors"
	"sync"

	"github.com/loc-host/loc-host/agents/database/internal/stall"
	"github.com/loc-host/loc-host/engine/agent"
)

var errReleased = errors.New("this client has been released, by release() or because the run or handleError " +
	"that acquired it has finished: acquire another")

// A client is what logic holds: a session, until it is released.
type client struct {
	name  string
	calls *stall.Task

	// mu is for a client that a reused runtime carries into another task.
	mu      sync.Mutex
	session *session
	// forgotten is the error for writes that releasing undid.
	forgotten error
}

var statementParams = []agent.Param{
	{Name: "sql", Kind: agent.String},
	{Name: "params", Kind: agent.List, Optional: true},
}

var clientMethods = agent.Methods[*client]{
	"query":               {Params: statementParams, Func: held(query)},
	"execute":             {Params: statementParams, Func: held(execute)},
	"beginTransaction":    {Func: held(beginTransaction)},
	"commitTransaction":   {Func: held(commitTransaction)},
	"rollbackTransaction": {Func: followed((*client).rollbackTransaction)},
	"release":             {Func: followed((*client).release)},
}

// An operation is a client's method that needs its session.
type operation func(context.Context, *session, *agent.Call) (any, error)

type method = func(*client, context.Context, *agent.Call) (any, error)

// followed counts a method among the calls that may yet make its task go on.
func followed(m method) method {
	return func(c *client, ctx context.Context, call *agent.Call) (any, error) {
		c.calls.Enter(call.Stalled)
		defer c.calls.Leave()
		return m(c, ctx, call)
	}
}

func held(op operation) method {
	return followed(func(c *client, ctx context.Context, call *agent.Call) (any, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		s := c.session
		if s == nil {
			return nil, failure(c.name, errReleased)
		}
		s.lock()
		defer s.unlock()
		value, err := op(ctx, s, call)
		if err != nil {
			s.noteFailure(err)
			return nil, failure(c.name, err)
		}
		return value, nil
	})
}

func query(ctx context.Context, s *session, call *agent.Call) (any, error) {
	requests, err := s.parse(call.String(0), call.List(1), call.Site)
	if err != nil {
		return nil, err
	}
	if len(requests) > 1 {
		return nil, agent.TypeError("sql has %d statements, but a query is one: use execute for a script", len(requests))
	}
	r := requests[0]
	r.table = &table{}
	if err := s.run(ctx, r); err != nil {
		return nil, err
	}
	return r.table.decode(ctx, s)
}

func execute(ctx context.Context, s *session, call *agent.Call) (any, error) {
	requests, err := s.parse(call.String(0), call.List(1), call.Site)
	if err != nil {
		return nil, err
	}
	if len(requests) > 1 {
		return s.runScript(ctx, requests)
	}
	err = s.run(ctx, requests[0])
	return requests[0].affected, err
}

func beginTransaction(ctx context.Context, s *session, call *agent.Call) (any, error) {
	return agent.Self, s.control(ctx, s.beginSQL, call.Site)
}

func commitTransaction(ctx context.Context, s *session, call *agent.Call) (any, error) {
	return agent.Undefined, s.control(ctx, "COMMIT", call.Site)
}

// rollbackTransaction succeeds whenever no transaction is left, so that a catch block or a handler
// can call it without hiding the error that it is dealing with.
func (c *client) rollbackTransaction(ctx context.Context, _ *agent.Call) (any, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.session; s != nil {
		s.lock()
		defer s.unlock()
		s.rollback(ctx)
	}
	return agent.Undefined, nil
}

// release keeps quiet about a forgotten commit: it often runs in a finally block, where it would
// hide the error that skipped the commit.
func (c *client) release(ctx context.Context, _ *agent.Call) (any, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.session; s != nil {
		s.lock()
		defer s.unlock()
		if err := s.forgottenCommit(ctx); err != nil {
			c.forgotten = failure(c.name, err)
		}
		s.close(ctx)
		c.session = nil
	}
	return agent.Undefined, nil
}

// Release reports a forgotten commit, whoever released the client.
func (c *client) Release(ctx context.Context) error {
	_, _ = c.release(ctx, nil) // It never fails.
	return c.forgotten
}
