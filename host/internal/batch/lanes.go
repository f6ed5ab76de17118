package batch

import (
	"cmp"
	"slices"
)

// A pending job is one of a distributed batch.
type pending struct {
	job
	started, done bool
	// losses counts the workers that fell silent while they had it.
	losses int
}

// A lane is the jobs with one key, in input order, or one job that has none. It is in at most one
// parcel at a time, which is what keeps its jobs in order across machines.
type lane struct {
	key  *string
	jobs []*pending
	out  bool
}

// lanes holds the jobs that have been read, and puts them into parcels.
type lanes struct {
	byKey map[string]*lane
	ready []*lane
	// available counts the jobs in the ready lanes.
	available int
	unsorted  bool
}

// A parcel is a chunk that has been handed out, as its batch knows it.
type parcel struct {
	parts []part
	alone bool
}

// A part is the first jobs of a lane.
type part struct {
	lane *lane
	jobs []*pending
}

func (l *lanes) add(p *pending) {
	var its *lane
	if p.Key != nil {
		its = l.byKey[p.key()]
	}
	if its == nil {
		its = &lane{}
		if l.ready = append(l.ready, its); p.Key != nil {
			its.key = new(p.key())
			l.byKey[*its.key] = its
		}
	}
	if its.jobs = append(its.jobs, p); !its.out {
		l.available++
	}
}

// parcelBytes is the size of inputs at which a parcel is full.
const parcelBytes = 1 << 20

// take makes a parcel of the earliest lanes, with at most size jobs. A job that must run alone gets its own.
func (l *lanes) take(size int) *parcel {
	if l.unsorted {
		slices.SortFunc(l.ready, func(a, b *lane) int { return cmp.Compare(a.jobs[0].index, b.jobs[0].index) })
		l.unsorted = false
	}
	p, bytes := &parcel{}, 0
	for len(l.ready) > 0 {
		next, count := l.ready[0], 0
		for _, j := range next.jobs {
			if size == 0 || bytes >= parcelBytes || p.alone || j.alone && bytes > 0 {
				break
			}
			count, size, bytes, p.alone = count+1, size-1, bytes+len(j.Body)+1, j.alone
		}
		if count == 0 {
			break
		}
		p.parts = append(p.parts, part{next, slices.Clone(next.jobs[:count])})
		l.ready[0], l.ready, l.available, next.out = nil, l.ready[1:], l.available-len(next.jobs), true
	}
	return p
}

// release makes the lanes of a parcel ready again, but for that of the job with the index keep.
func (l *lanes) release(p *parcel, keep int64) {
	var kept []part
	for _, part := range p.parts {
		if at := slices.IndexFunc(part.jobs, func(j *pending) bool { return j.index == keep }); at >= 0 {
			part.jobs = part.jobs[at : at+1]
			kept = append(kept, part)
		} else {
			l.reopen(part.lane)
		}
	}
	p.parts = kept
}

func (l *lanes) reopen(its *lane) {
	for len(its.jobs) > 0 && its.jobs[0].done {
		its.jobs[0], its.jobs = nil, its.jobs[1:]
	}
	if its.out = false; len(its.jobs) > 0 {
		l.ready, l.available, l.unsorted = append(l.ready, its), l.available+len(its.jobs), true
	} else if its.key != nil {
		delete(l.byKey, *its.key)
	}
}

// jobs gives those of the parcel that have no outcome, in the order in which they are to run.
func (p *parcel) jobs() (jobs []*pending) {
	for _, part := range p.parts {
		jobs = append(jobs, part.jobs...)
	}
	jobs = slices.DeleteFunc(jobs, func(j *pending) bool { return j.done })
	slices.SortFunc(jobs, func(a, b *pending) int { return cmp.Compare(a.index, b.index) })
	return jobs
}
