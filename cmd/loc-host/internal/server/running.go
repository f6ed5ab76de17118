package server

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// Running counts each process's running tasks in a file that is mapped into memory. A count costs no
// system call, and yet outlives a crash of the host.
//
// The file is a list of slots: the counts of direct and of queued tasks in 4 bytes each, and a name padded with zeros.
type Running struct {
	mu     sync.Mutex
	memory mmap.MMap
	names  []string
}

const slots, slotSize, countSize = 1024, 128, 8

// A count is the offset of one in its slot.
type count int

const direct, queued count = 0, 4

// Interrupted are the processes that were running when a host ended.
type Interrupted struct {
	all []string
	// unrecorded had tasks that no queue knows of.
	unrecorded []string
}

// OpenRunning starts the counts anew, and gives the processes that were running when the file's last user ended.
func OpenRunning(name string) (_ *Running, before Interrupted, err error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, before, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	old, err := os.ReadFile(name)
	if err != nil {
		return nil, before, err
	}
	for slot := range slices.Chunk(old, slotSize) {
		if len(slot) == slotSize && binary.LittleEndian.Uint64(slot) != 0 {
			name := string(bytes.TrimRight(slot[countSize:], "\x00"))
			if before.all = append(before.all, name); binary.LittleEndian.Uint32(slot[direct:]) != 0 {
				before.unrecorded = append(before.unrecorded, name)
			}
		}
	}
	// Real bytes, not a hole, so that a full disk is an error here rather than a fault later.
	if _, err := file.Write(make([]byte, slots*slotSize)); err != nil {
		return nil, before, err
	}
	memory, err := mmap.Map(file, mmap.RDWR, 0)
	slices.Sort(before.all)
	return &Running{memory: memory}, before, err
}

// slot gives a process's slot. If there are more processes than slots, the rest share the last.
func (r *Running) slot(name string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.names) >= slots-1 && !slices.Contains(r.names, name) {
		name = "other processes"
	}
	if slot := slices.Index(r.names, name); slot >= 0 {
		return slot
	}
	copy(r.memory[len(r.names)*slotSize:][countSize:slotSize], name)
	r.names = append(r.names, name)
	return len(r.names) - 1
}

func (r *Running) add(slot int, which count, change int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := r.memory[slot*slotSize+int(which):]
	binary.LittleEndian.PutUint32(at, binary.LittleEndian.Uint32(at)+uint32(change))
}
