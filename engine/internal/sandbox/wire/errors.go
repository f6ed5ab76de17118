package wire

import (
	"encoding/json"
	"errors"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/guard"
	"github.com/loc-host/loc-host/engine/internal/invoke"
	"github.com/loc-host/loc-host/engine/internal/vm"
)

// ErrStopped is the cause of a task's end, in a sandbox, when its context has ended in the host.
var ErrStopped = errors.New("the host stopped the task")

// A CallError stands, in a sandbox, for the error of an agent in the host.
type CallError struct {
	// Request is the number under which the host keeps the real error.
	Request uint64
	Message string
	// Details is all of an [agent.Error] but its Err. Its Site is the number of one, or nil.
	Details agent.Error
}

func (e *CallError) Error() string { return e.Message }
func (e *CallError) Unwrap() error { return &e.Details }

// The errors that keep their type from one process to the other.
const (
	errorNone = iota
	errorText
	errorStopped
	errorPanic
	errorOverrun
	errorCall
)

// Cause adds an error, which may be nil.
func (m *Message) Cause(err error) *Message {
	switch err := err.(type) { //nolint:errorlint // one that is wrapped has another message
	case nil:
		return m.Uint(errorNone)
	case *invoke.Panic:
		return m.Uint(errorPanic).Text(err.Value).Text(err.GoStack)
	case *guard.Overrun:
		return m.Uint(errorOverrun).Int(err.Held).Int(err.Limit)
	case *CallError:
		return m.Uint(errorCall).callError(err)
	}
	if errors.Is(err, ErrStopped) {
		return m.Uint(errorStopped)
	}
	return m.Uint(errorText).Text(err.Error())
}

// Cause reads an error, or nil.
func (f *Frame) Cause() error {
	switch f.Uint() {
	case errorNone:
		return nil
	case errorStopped:
		return ErrStopped
	case errorPanic:
		return &invoke.Panic{Value: f.Text(), GoStack: f.Text()}
	case errorOverrun:
		return &guard.Overrun{Held: f.Int(), Limit: f.Int()}
	case errorCall:
		return f.callError()
	}
	return errors.New(f.Text())
}

func (m *Message) callError(e *CallError) *Message {
	d := e.Details
	site, _ := d.Site.(uint64)
	m.Uint(e.Request).Text(e.Message).Text(d.Name).Text(d.Connection).Text(d.Code).Text(d.Operation).Bool(d.Verbatim).Uint(site)

	// A field that logic cannot take must not hide the error.
	fields := &Message{}
	if fields.Value(d.Fields) != nil {
		return m.Uint(tagNull)
	}
	_ = m.Value(d.Fields)
	return m
}

func (f *Frame) callError() *CallError {
	e := &CallError{Request: f.Uint(), Message: f.Text()}
	e.Details = agent.Error{Name: f.Text(), Connection: f.Text(), Code: f.Text(), Operation: f.Text(), Verbatim: f.Bool()}
	if site := f.Uint(); site != 0 {
		e.Details.Site = site
	}
	e.Details.Fields, _ = f.Value().(agent.Fields)
	return e
}

// Exception adds what a logic threw.
func (m *Message) Exception(e *vm.Exception) *Message {
	m.Text(e.Name).Text(e.Message).Text(e.Stack).Text(e.LogicName).Bool(e.Authored).Cause(e.Cause)
	m.Bool(e.LastLog != nil)
	if e.LastLog != nil {
		m.Text(*e.LastLog)
	}
	m.count(len(e.Fields))
	for key, value := range e.Fields {
		m.Text(key).Bytes(value)
	}
	return m
}

// Exception reads what a logic threw.
func (f *Frame) Exception() *vm.Exception {
	e := &vm.Exception{Name: f.Text(), Message: f.Text(), Stack: f.Text(), LogicName: f.Text(), Authored: f.Bool(), Cause: f.Cause()}
	if f.Bool() {
		e.LastLog = new(f.Text())
	}
	for range f.count() {
		if e.Fields == nil {
			e.Fields = map[string]json.RawMessage{}
		}
		key := f.Text()
		e.Fields[key] = f.Bytes()
	}
	return e
}

// Halt adds why and where a task was stopped.
func (m *Message) Halt(h *vm.Halt) *Message {
	m.Cause(h.Cause).Text(h.Awaited).Bool(h.Stuck).Text(h.Frames).Bool(h.AfterFrames).count(len(h.Call))
	for _, field := range h.Call {
		m.Text(field[0]).Text(field[1])
	}
	m.Bool(h.Thrown != nil)
	if h.Thrown != nil {
		m.Exception(h.Thrown)
	}
	return m
}

// Halt reads why and where a task was stopped.
func (f *Frame) Halt() *vm.Halt {
	h := &vm.Halt{Cause: f.Cause(), Awaited: f.Text(), Stuck: f.Bool(), Frames: f.Text(), AfterFrames: f.Bool()}
	if h.Cause == nil {
		f.fail()
		h.Cause = ErrMalformed
	}
	for range f.count() {
		h.Call = append(h.Call, [2]string{f.Text(), f.Text()})
	}
	if f.Bool() {
		h.Thrown = f.Exception()
	}
	return h
}
