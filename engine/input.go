package engine

import (
	"cmp"
	"encoding/json"
	"maps"
	"math/big"
	"net/http"
	"slices"
	"strings"

	"github.com/loc-host/loc-host/engine/agent"
)

// An Input is what one task is run on. Logic sees it as an HTTP request, whatever its origin. Run
// does not change it, and the caller must not until Run has returned.
type Input struct {
	Body []byte
	// Method defaults to POST if there is a body, else to GET.
	Method string
	// Scheme, Host, Path and Version default to "http", "localhost", "/" and "HTTP/1.1".
	Scheme, Host, Path, Version string
	// Query is the query string, without "?".
	Query  string
	Header http.Header
	// Params are the values of the parameters in a route's path.
	Params map[string]string
	// RouteID and RouteName identify the route. They default to the process's identity and name.
	RouteID, RouteName string
	// Event makes the payload that of a schedule, which has no request.
	Event bool

	// ExecutionID is shared by tasks that belong together. It defaults to a new one.
	ExecutionID string
	// TaskID defaults to a new one. A caller gives its own to note the task before it starts.
	TaskID string
	// Item is the task's place in a batch, if it has one.
	Item *Item
	// Variables override those of the logics, the process and the host.
	Variables map[string]string
	// OnLog gets each message as it is logged, also those that the record has no room for. Its
	// calls do not overlap, and the task waits for them.
	OnLog func(LogEntry)

	// Agents, for a test, replace all of the host's in this task, which then reuses no runtime.
	Agents []agent.Agent
	// Error, for a test, starts the task on the error track, as if an earlier logic had thrown it.
	Error *Error
}

// An Item is ctx.task.input.
type Item struct {
	// Index counts from 1.
	Index int64
	// Key is JSON, or nil. An integer that JavaScript would round is given as a string of its digits.
	Key json.RawMessage
}

func (i *Item) fields() agent.Fields {
	var key any = i.Key
	if integer, ok := new(big.Int).SetString(string(i.Key), 10); ok && integer.BitLen() > 53 {
		key = integer.String()
	}
	return fields("index", i.Index, "key", key)
}

// Payload gives what ctx.payload() resolves to.
func (r *recorder) Payload() agent.Fields {
	in := &r.input
	if in.Event {
		return fields("event", agent.Fields{})
	}
	method := http.MethodGet
	if len(in.Body) > 0 {
		method = http.MethodPost
	}
	var params any = agent.Fields{}
	if in.Params != nil {
		params = in.Params
	}
	request := fields("method", cmp.Or(in.Method, method), "scheme", cmp.Or(in.Scheme, "http"),
		"host", cmp.Or(in.Host, "localhost"), "path", cmp.Or(in.Path, "/"), "query", in.Query,
		"headers", headerFields(in.Header), "version", cmp.Or(in.Version, "HTTP/1.1"), "data", in.Body, "params", params)
	process := r.process.identity
	return fields("http", fields(
		"requestId", r.executionID,
		"apiGatewayIdentityContext", fields("id", gatewayID, "name", "loc-host"),
		"apiRouteIdentityContext", fields("id", cmp.Or(in.RouteID, process.PermanentIdentity), "name", cmp.Or(in.RouteName, process.Name)),
		"request", request,
	))
}

const gatewayID = "00000000-0000-0000-0000-000000000000"

func headerFields(header http.Header) agent.Fields {
	if len(header) == 0 {
		return nil
	}
	joined := make(map[string][]string, len(header))
	for _, name := range slices.Sorted(maps.Keys(header)) {
		lower := strings.ToLower(name)
		joined[lower] = append(joined[lower], header[name]...)
	}
	headers := make(agent.Fields, 0, len(joined))
	for _, name := range slices.Sorted(maps.Keys(joined)) {
		separator := ", "
		if name == "cookie" {
			separator = "; "
		}
		headers = append(headers, agent.Field{Key: name, Value: strings.Join(joined[name], separator)})
	}
	return headers
}

// TaskField gives ctx.task for the logic at a place on the railway.
func (r *recorder) TaskField(place int) agent.Fields {
	executed := make([]any, place)
	for i := range executed {
		executed[i] = identityFields(r.process.logics[i].identity)
	}
	task := fields(
		"taskKey", fields("taskId", r.taskID, "executionId", r.executionID),
		"taskId", fields("id", r.taskID, "executionId", r.executionID),
		"startTimestamp", r.started, "startAt", r.started,
		"dataProcess", identityFields(r.process.identity),
		"currentLogic", identityFields(r.process.logics[place].identity),
		"executedLogics", executed,
	)
	if item := r.input.Item; item != nil {
		task = append(task, agent.Field{Key: "input", Value: item.fields()})
	}
	return task
}

func identityFields(id agent.Identity) agent.Fields {
	return fields("name", id.Name, "permanentIdentity", id.PermanentIdentity, "revision", id.Revision)
}

// fields makes an object of keys and values in turn.
func fields(pairs ...any) agent.Fields {
	object := make(agent.Fields, len(pairs)/2)
	for i := range object {
		object[i] = agent.Field{Key: pairs[2*i].(string), Value: pairs[2*i+1]}
	}
	return object
}
