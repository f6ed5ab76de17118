package engine

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/loc-host/loc-host/engine/internal/bundle"
)

// A build is all that a process takes from its files and settings.
type build struct {
	Source Source // with every logic listed, and no FS
	Bundle bundle.Bundle
}

// Save gives the process as it was compiled, with its variables, for [Host.Restore] in another run of
// the same program. It is not a format to store.
func (p *Process) Save() ([]byte, error) {
	var saved bytes.Buffer
	err := gob.NewEncoder(&saved).Encode(p.build)
	return saved.Bytes(), err
}

// Restore gives the process that [Process.Save] saved, whatever has become of its files.
func (h *Host) Restore(saved []byte) (*Process, error) {
	var b build
	if err := gob.NewDecoder(bytes.NewReader(saved)).Decode(&b); err != nil {
		return nil, fmt.Errorf("this is not a saved process: %w", err)
	}
	return h.newProcess(b)
}
