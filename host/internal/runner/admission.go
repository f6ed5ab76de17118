package runner

import "sync/atomic"

const (
	// taskCost is about what a small task's runtime holds while it waits.
	taskCost = 256 << 10
	// byteCost is about what each byte of a JSON body becomes as objects.
	byteCost = 16
)

// An Admission bounds the memory of the tasks that have been let in, by an estimate of what they will need.
// Past it the host refuses work, rather than have the memory limit stop tasks.
//
// Requests get three quarters of the memory. The rest is for the queue's tasks.
type Admission struct {
	size, queued int64
	taken        atomic.Int64
}

// NewAdmission shares out a host's memory.
func NewAdmission(memory int64) *Admission {
	return &Admission{size: memory / 4 * 3, queued: memory / 4}
}

// Queued gives how many of the queue's tasks may run at once, and with how many bytes of payload.
func (a *Admission) Queued() (tasks int, payloads int64) {
	return int(max(a.queued/taskCost, 1)), max(a.queued/byteCost, 1)
}

// A Claim is one request's share of the memory.
type Claim struct {
	admission    *Admission
	tasks, bytes int64
	taken        int64
}

// Claim starts the claim of a request with some tasks. It takes nothing before it grows, and must be released.
func (a *Admission) Claim(tasks int) Claim { return Claim{admission: a, tasks: int64(tasks)} }

// Grow adds bytes of the body, and tells whether there is room. One request takes at most two thirds, so
// that a huge one has room when it is alone, and shuts out only its like.
func (c *Claim) Grow(bytes int) bool {
	c.bytes += int64(bytes)
	more := min(c.tasks*(taskCost+c.bytes*byteCost), c.admission.size/3*2) - c.taken
	c.taken += more
	return more == 0 || c.admission.taken.Add(more) <= c.admission.size
}

// Release gives back what the claim took.
func (c *Claim) Release() { c.admission.taken.Add(-c.taken) }
