package child

import "encoding/json"

// The agents in a sandbox neither block nor run other tasks, so for them agent.Nesting does nothing.

func (*task) NoteTransaction(bool)            {}
func (*task) InTransaction() bool             { return false }
func (*task) HoldRecord() (release func())    { return func() {} }
func (*task) Note(string) json.RawMessage     { return nil }
func (*task) SetNote(string, json.RawMessage) {}
