package batch

import (
	"context"
	"encoding/binary"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
)

// slots let a worker run so many inputs at once, whichever batches they are of. A file says which
// input each slot began last, for the worker that follows a crash: a chunk's job and an index, 8 bytes each.
type slots struct {
	file  *os.File
	count int64
	room  *semaphore.Weighted
	free  chan int64
}

const slotSize = 16

func openSlots(name string, count int) (*slots, error) {
	s := &slots{count: int64(count), room: semaphore.NewWeighted(int64(count)), free: make(chan int64, count)}
	for number := range s.count {
		s.free <- number
	}
	var err error
	s.file, err = os.Create(name)
	return s, err
}

func (s *slots) close() { _ = s.file.Close() }

// readSlots gives the index that each job was at. Without the file there is no suspect, until the next crash.
func readSlots(name string) map[int64]int64 {
	data, _ := os.ReadFile(name)
	running := map[int64]int64{}
	for slot := range slices.Chunk(data[:len(data)/slotSize*slotSize], slotSize) {
		running[int64(binary.LittleEndian.Uint64(slot))] = int64(binary.LittleEndian.Uint64(slot[8:]))
	}
	return running
}

type slot struct {
	of             *slots
	number, weight int64
}

// take waits for a slot, or if alone for all of them, and calls meanwhile every second.
func (s *slots) take(ctx context.Context, alone bool, meanwhile func()) (slot, bool) {
	weight := int64(1)
	if alone {
		weight = s.count
	}
	acquired := make(chan error, 1)
	go func() { acquired <- s.room.Acquire(ctx, weight) }()
	for {
		select {
		case <-time.After(time.Second):
			meanwhile()
		case err := <-acquired:
			if err != nil {
				return slot{}, false
			}
			return slot{s, <-s.free, weight}, true
		}
	}
}

func (s slot) note(job, index int64) error {
	data := binary.LittleEndian.AppendUint64(make([]byte, 0, slotSize), uint64(job))
	_, err := s.of.file.WriteAt(binary.LittleEndian.AppendUint64(data, uint64(index)), s.number*slotSize)
	return err
}

func (s slot) release() {
	s.of.free <- s.number
	s.of.room.Release(s.weight)
}
