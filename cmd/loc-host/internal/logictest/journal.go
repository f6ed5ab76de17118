package logictest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// A Journal is a file that outlives a host that logic has crashed. It tells the next host which step
// to fail rather than run. A nil one notes nothing.
type Journal struct {
	file *os.File
	past past
}

// An entry is a line of the journal. It has one of its fields.
type entry struct {
	Began *stepID `json:",omitempty"`
	Ended *stepID `json:",omitempty"`
	Shown string  `json:",omitempty"`
	Crash string  `json:",omitempty"`
}

type stepID struct {
	Path  string
	Place int
}

// past is what the entries of earlier hosts come to.
type past struct {
	running map[stepID]bool
	crashes map[stepID]string // their causes
	shown   map[string]bool
	// unclear tells that several steps were running at a crash, so that they must run one by one.
	unclear bool
}

// OpenJournal opens a journal or makes it. It must be closed.
func OpenJournal(name string) (*Journal, error) {
	text, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	j := &Journal{past: past{running: map[stepID]bool{}, crashes: map[stepID]string{}, shown: map[string]bool{}}}
	for line := range bytes.Lines(text) {
		if e := (entry{}); json.Unmarshal(line, &e) == nil {
			j.past.apply(e)
		}
	}
	j.file, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return j, err
}

func (p *past) apply(e entry) {
	switch {
	case e.Began != nil:
		p.running[*e.Began] = true
	case e.Ended != nil:
		delete(p.running, *e.Ended)
	case e.Shown != "":
		p.shown[e.Shown] = true
	case len(p.running) > 1:
		p.unclear = true
		clear(p.running)
	default:
		for step := range p.running {
			p.crashes[step] = e.Crash
		}
		clear(p.running)
	}
}

// Close lets go of the file.
func (j *Journal) Close() { _ = j.file.Close() }

// Crashed notes that the last host crashed. It gives an error if the next would get no further.
func (j *Journal) Crashed(cause string) error {
	if len(j.past.running) == 0 {
		return fmt.Errorf("the host crashed while no test was running (%s)", cause)
	}
	return json.NewEncoder(j.file).Encode(entry{Crash: cause})
}

// Reset forgets all, for a new pass over files that have changed. No test may be running.
func (j *Journal) Reset() {
	if j != nil {
		j.past = past{}
		_ = j.file.Truncate(0) // as in write
	}
}

// Show notes that a file's results are being shown, and tells whether no earlier host has shown them.
func (j *Journal) Show(path string) bool {
	j.write(entry{Shown: path})
	return j == nil || !j.past.shown[path]
}

// write ignores an error, which can cost no more than the name of a test that crashes.
func (j *Journal) write(e entry) {
	if j != nil {
		_ = json.NewEncoder(j.file).Encode(e)
	}
}

// guard runs a step, unless it crashed an earlier host.
func (j *Journal) guard(step stepID, run func() *Failure) *Failure {
	if j != nil && j.past.crashes[step] != "" {
		return &Failure{Problem: fmt.Errorf(
			"the host crashed while this ran (%s): look for a value that is nested very deeply, or one that is huge", j.past.crashes[step])}
	}
	j.write(entry{Began: &step})
	failure := run()
	j.write(entry{Ended: &step}) // not deferred, as a panic would then hide its step
	return failure
}

func (j *Journal) needsSerial() bool { return j != nil && j.past.unclear }
