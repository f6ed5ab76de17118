package files

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/loc-host/loc-host/agents/files/internal/partial"
	"github.com/loc-host/loc-host/engine/agent"
)

// maxCalls keeps a Promise.all over a big listing from using up file descriptors.
const maxCalls = 16

// A client is one connection within one logic.
type client struct {
	name    string
	store   Store
	limit   int64
	running *semaphore.Weighted
}

var clientMethods = agent.Methods[*client]{
	"simpleGet": method((*client).get, agent.ReadOnly),
	"simplePut": method((*client).put, agent.Writes,
		agent.Param{Name: "data", Kind: agent.Bytes}, agent.Param{Name: "options", Kind: agent.JSON, Optional: true}),
	"delete":       method((*client).delete, agent.Writes),
	"list":         method((*client).list, agent.ReadOnly),
	"createDirAll": method((*client).createDirAll, agent.Writes),
}

// An operation gets the call's first argument as a clean path.
type operation func(c *client, ctx context.Context, name string, call *agent.Call) (any, error)

func method(do operation, effect agent.Effect, more ...agent.Param) agent.Method[*client] {
	return agent.Method[*client]{
		Params: append([]agent.Param{{Name: "path", Kind: agent.String}}, more...),
		Mode:   agent.Concurrent,
		Effect: effect,
		Func: func(c *client, ctx context.Context, call *agent.Call) (any, error) {
			result, err := c.run(ctx, call, do)
			if err != nil {
				return nil, c.failure(call, err)
			}
			return result, nil
		},
	}
}

func (c *client) run(ctx context.Context, call *agent.Call, do operation) (any, error) {
	name, err := clean(call.String(0))
	if err != nil {
		return nil, err
	}
	if err := c.running.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.running.Release(1)
	return do(c, ctx, name, call)
}

func (c *client) get(ctx context.Context, name string, call *agent.Call) (any, error) {
	if err := needName(call.String(0)); err != nil {
		return nil, err
	}
	return c.store.Get(ctx, name, c.limit)
}

func (c *client) put(ctx context.Context, name string, call *agent.Call) (any, error) {
	if err := needName(call.String(0)); err != nil {
		return nil, err
	}
	ensureDir, err := readOptions(call.JSON(2))
	if err != nil {
		return nil, err
	}
	data, dir := call.Bytes(1), path.Dir(name)
	if err = c.store.Put(ctx, name, data); !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return len(data), err
	}
	if !ensureDir {
		return nil, fmt.Errorf("%w (pass {ensureDir: true} to make the directory)", err)
	}
	if err := c.store.CreateDirAll(ctx, dir); err != nil {
		return nil, err
	}
	return len(data), c.store.Put(ctx, name, data)
}

func readOptions(given json.RawMessage) (ensureDir bool, err error) {
	var options struct{ EnsureDir bool }
	decoder := json.NewDecoder(bytes.NewReader(given))
	decoder.DisallowUnknownFields()
	if given != nil && decoder.Decode(&options) != nil {
		return false, agent.TypeError("options must be {ensureDir: true} or {ensureDir: false}, not %.80s", given)
	}
	return options.EnsureDir, nil
}

func (c *client) delete(ctx context.Context, name string, call *agent.Call) (any, error) {
	if name == "." {
		return nil, agent.TypeError("path %q is the connection's root, which cannot be deleted", call.String(0))
	}
	return agent.Undefined, c.store.Delete(ctx, name)
}

func (c *client) list(ctx context.Context, name string, _ *agent.Call) (any, error) {
	all, err := c.store.List(ctx, name)
	entries := make([]Entry, 0, len(all))
	for _, entry := range all {
		if !partial.Is(entry.Name) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

func (c *client) createDirAll(ctx context.Context, name string, _ *agent.Call) (any, error) {
	if name == "." {
		return agent.Undefined, nil
	}
	return agent.Undefined, c.store.CreateDirAll(ctx, name)
}
