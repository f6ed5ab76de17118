package agent

import "encoding/json"

// Nesting is the part of a [Task] that lets an agent run other tasks within it. It is for agents that run in the
// host: for those given to SandboxMain, it does nothing.
type Nesting interface {
	// NoteTransaction tells that a transaction has been opened, or has ended. InTransaction tells whether any is
	// open, in which case another task could wait for this one's locks.
	NoteTransaction(open bool)
	InTransaction() bool

	// HoldRecord keeps the task from going on to another try, to its undos or to its end, until release is called.
	// Without that, a call that outlasts its context is given up after a moment.
	HoldRecord() (release func())

	// Note gives what SetNote has put in the record of this task, or of an earlier try, rerun or resume, or else nil.
	Note(key string) json.RawMessage
	SetNote(key string, value json.RawMessage)
}
