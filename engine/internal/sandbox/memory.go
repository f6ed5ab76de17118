package sandbox

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/guard"
	"github.com/loc-host/loc-host/engine/internal/sandbox/wire"
	"github.com/loc-host/loc-host/internal/heap"
)

// The host and its sandboxes share one limit. Each sandbox reports its live heap after a collection. While the
// sum is over the limit, the pool has the sandbox with the largest task stop that task.

const (
	// leastWeighed is the size from which a result is sent to a sandbox only if there is room for it.
	leastWeighed = 1 << 20
	// answerTime is how long the pool waits for a sandbox to collect its garbage or stop a task.
	answerTime = 10 * time.Second
)

// liveLimit is the most that may be live. The rest of the limit is for what the runtime needs to hold that.
func (p *Pool) liveLimit() int64 { return p.settings.MaxMemory / 8 * 7 }

// noteUsage takes a sandbox's report, which may answer a question.
func (p *Pool) noteUsage(s *sandbox, question uint64, usage guard.Usage) {
	p.mu.Lock()
	s.usage = usage
	if s.running == 0 && p.hasGrown(s) {
		p.dismiss(s)
	}
	p.shareHeadroom()
	total := p.total()
	p.mu.Unlock()

	if question != 0 {
		select {
		case s.answers <- question:
		default:
		}
	} else if limit := p.liveLimit(); total.Live > limit && total.Explains(limit) && p.relieving.TryLock() {
		go func() {
			defer p.relieving.Unlock()
			p.relieve(0)
		}()
	}
}

// total gives the memory of the host and all sandboxes, as last reported.
func (p *Pool) total() (total guard.Usage) {
	total.Live = heap.Read().Live
	for _, s := range p.sandboxes {
		total.Live += s.usage.Live
		total.Held += s.usage.Held
		total.Largest = max(total.Largest, s.usage.Largest)
	}
	return total
}

// headroom gives the garbage that each sandbox may keep: its share of what is not in use.
func (p *Pool) headroom() int64 {
	limit := p.settings.MaxMemory
	free := limit - p.total().Live
	return max(free/int64(max(len(p.sandboxes), 1)), limit/32, 4<<20)
}

func (p *Pool) shareHeadroom() {
	headroom := p.headroom()
	for _, s := range p.sandboxes {
		if max(headroom-s.headroom, s.headroom-headroom) > s.headroom/8 {
			s.headroom = headroom
			s.Send(wire.New(wire.Headroom, 0).Int(headroom))
		}
	}
}

// makeRoom gives a RangeError if a result that is about to be sent to a sandbox cannot fit.
func (p *Pool) makeRoom(s *sandbox, size int64) error {
	if size < leastWeighed {
		return nil
	}
	p.relieving.Lock()
	defer p.relieving.Unlock()
	if !p.relieve(size) {
		return &agent.Error{Name: "RangeError", Code: "TOO_LARGE", Err: fmt.Errorf(
			"the result has %d MiB, which does not fit within the host's memory limit of %d MiB beside what other tasks hold",
			size>>20, p.settings.MaxMemory>>20)}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.usage.Live += size // until the sandbox's next report
	return nil
}

// relieve stops the largest tasks until the limit holds, with room for a result of some bytes and its
// copy in JavaScript. It gives false if there is no such room. No task is stopped for a result that is about as large as itself.
func (p *Pool) relieve(result int64) (fits bool) {
	limit := p.liveLimit()
	if total, _ := p.survey(); total.Live+2*result <= limit {
		return true
	}
	p.collect()
	for {
		total, largest := p.survey()
		if total.Live+2*result <= limit {
			return true
		}
		if !total.Explains(limit) || total.Largest < 2*result || !largest.ask(wire.StopLargest) {
			return false
		}
	}
}

// survey gives the total, and the sandbox with the largest task.
func (p *Pool) survey() (total guard.Usage, largest *sandbox) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.sandboxes {
		if largest == nil || s.usage.Largest > largest.usage.Largest {
			largest = s
		}
	}
	return p.total(), largest
}

// collect brings every figure that matters up to date, since some of it may be garbage by now.
func (p *Pool) collect() {
	worthwhile := p.settings.MaxMemory / 32
	p.mu.Lock()
	sandboxes := slices.DeleteFunc(slices.Clone(p.sandboxes), func(s *sandbox) bool { return s.usage.Live < worthwhile })
	p.mu.Unlock()

	var collecting sync.WaitGroup
	for _, s := range sandboxes {
		collecting.Go(func() { s.ask(wire.Collect) })
	}
	if heap.Read().Live >= worthwhile {
		runtime.GC()
	}
	collecting.Wait()
}

// ask waits until a sandbox has done something about its memory, or has ended. It gives false if
// that takes too long.
func (s *sandbox) ask(kind wire.Kind) bool {
	question := ids.Add(1)
	s.Send(wire.New(kind, question))
	timeout := time.After(answerTime)
	for {
		select {
		case answered := <-s.answers:
			if answered == question {
				return true
			}
		case <-s.gone:
			return true
		case <-timeout:
			return false
		}
	}
}
