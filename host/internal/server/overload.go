package server

import (
	"fmt"
	"sync"
	"time"

	"github.com/loc-host/loc-host/host/internal/queue"
)

// A reason is why a request was answered with 503, as the metrics name it.
type reason string

const (
	reasonRoom        reason = "room"
	reasonConcurrency reason = "concurrency"
	reasonQueueFull   reason = "queue_full"
	reasonState       reason = "state"
	reasonStopping    reason = "stopping"
)

// warnAgainAfter is how long to wait before logging the same trouble again.
const warnAgainAfter = time.Minute

// An overloadLog counts the work that the host turns away, and warns of it now and then.
type overloadLog struct {
	metrics *metrics
	warn    func(error)

	mu     sync.Mutex
	topics map[topic]*tally
}

// A topic is one kind of trouble with one process or schedule.
type topic struct{ kind, subject string }

// A tally counts how often a topic has come up since it was last logged.
type tally struct {
	logged time.Time
	count  int
}

func newOverloadLog(metrics *metrics, warn func(error)) *overloadLog {
	return &overloadLog{metrics: metrics, warn: warn, topics: map[topic]*tally{}}
}

// refused notes a 503. process is empty if the trouble is the whole host's.
func (o *overloadLog) refused(reason reason, process, why string) {
	o.metrics.refusals.WithLabelValues(string(reason), process).Inc()
	o.log(topic{string(reason), process}, "a request was refused: "+why)
}

func (o *overloadLog) queueFull(process string) {
	o.refused(reasonQueueFull, process, "the queue is full: too many executions of "+process+" are waiting")
}

func (o *overloadLog) skipped(schedule queue.Schedule) {
	name := schedule.Trigger.Name
	o.metrics.skippedTurns.WithLabelValues(name).Inc()
	o.log(topic{"skipped turn", name}, fmt.Sprintf("the schedule %q skipped a turn, as its last run is still going", name))
}

func (o *overloadLog) log(about topic, message string) {
	count := o.countIfDue(about)
	if count == 1 {
		o.warn(fmt.Errorf("%s", message))
	} else if count > 1 {
		o.warn(fmt.Errorf("%s (%d times since the last warning)", message, count))
	}
}

// countIfDue adds one to a topic's tally. It gives the tally if it is time to log it, and else zero.
func (o *overloadLog) countIfDue(about topic) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	present := o.topics[about]
	if present == nil {
		present = &tally{}
		o.topics[about] = present
	}
	present.count++
	if time.Since(present.logged) < warnAgainAfter {
		return 0
	}
	o.topics[about] = &tally{logged: time.Now()}
	return present.count
}
