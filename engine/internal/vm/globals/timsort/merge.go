package timsort

import "slices"

// longStreak is the length from which it pays to search for the end of a streak.
const longStreak = 7

// mergeRuns merges a run with the next.
func (s *sorter[T]) mergeRuns(i int) {
	start := s.runs[i].start
	middle := s.runs[i+1].start
	right := s.items[middle:][:s.runs[i+1].length]
	s.runs[i].length += len(right)
	s.runs = slices.Delete(s.runs, i+1, i+2)

	// The start of the left run and the end of the right one may be in place already.
	start += gallopForwards(middle-start, func(j int) bool { return s.less(right[0], s.items[start+j]) })
	left := s.items[start:middle]
	if len(left) == 0 {
		return
	}
	right = right[:gallopBackwards(len(right), func(j int) bool { return !s.less(right[j], left[len(left)-1]) })]
	if len(right) == 0 {
		return
	}

	// The shorter run is moved out of the way, and the merge starts at its end of the space.
	m := merge[T]{sorter: s, space: s.items[start : middle+len(right)], backwards: len(left) > len(right)}
	if m.backwards {
		s.spare = append(s.spare[:0], right...)
		m.moved = s.spare
		m.kept = left
	} else {
		s.spare = append(s.spare[:0], left...)
		m.moved = s.spare
		m.kept = right
	}
	m.run()
}

// A merge fills a space from two runs. Forwards, the moved run is the left one; backwards, the right one.
type merge[T any] struct {
	*sorter[T]
	space, moved, kept []T // what remains of each
	backwards          bool
}

func (m *merge[T]) run() {
	// It is known that the first item to place is of the kept run, and the last of the moved one.
	m.take(&m.kept, 1)
	for !m.isDecided() {
		m.compareOneByOne()
		if !m.isDecided() {
			m.gallop()
		}
	}
	m.take(&m.kept, len(m.kept))
	m.take(&m.moved, len(m.moved))
}

func (m *merge[T]) isDecided() bool {
	return len(m.kept) == 0 || len(m.moved) <= 1
}

// take places the next items of a run.
func (m *merge[T]) take(run *[]T, count int) {
	if m.backwards {
		copy(m.space[len(m.space)-count:], (*run)[len(*run)-count:])
		m.space = m.space[:len(m.space)-count]
		*run = (*run)[:len(*run)-count]
	} else {
		copy(m.space, (*run)[:count])
		m.space = m.space[count:]
		*run = (*run)[count:]
	}
}

func (m *merge[T]) next(run []T) T {
	if m.backwards {
		return run[len(run)-1]
	}
	return run[0]
}

// keptGoesFirst tells which of two items is to be placed first.
func (m *merge[T]) keptGoesFirst(kept, moved T) bool {
	if m.backwards {
		return m.less(moved, kept)
	}
	return m.less(kept, moved)
}

// compareOneByOne places items until one run has a streak.
func (m *merge[T]) compareOneByOne() {
	keptStreak := 0
	movedStreak := 0
	for !m.isDecided() && max(keptStreak, movedStreak) < m.gallopAfter {
		if m.keptGoesFirst(m.next(m.kept), m.next(m.moved)) {
			m.take(&m.kept, 1)
			keptStreak++
			movedStreak = 0
		} else {
			m.take(&m.moved, 1)
			movedStreak++
			keptStreak = 0
		}
	}
}

// gallop places whole streaks, of the left run and the right one in turn, for as long as they are long.
func (m *merge[T]) gallop() {
	turns := [2]func() int{m.takeMovedStreak, m.takeKeptStreak}
	if m.backwards {
		slices.Reverse(turns[:])
	}
	m.gallopAfter++
	for longest := longStreak; longest >= longStreak; {
		m.gallopAfter = max(m.gallopAfter-1, 1)
		longest = 0
		for _, takeStreak := range turns {
			longest = max(longest, takeStreak())
			if m.isDecided() {
				return
			}
		}
	}
	m.gallopAfter++
}

func (m *merge[T]) takeMovedStreak() int {
	rival := m.next(m.kept)
	return m.takeStreak(&m.moved, &m.kept, func(item T) bool { return !m.keptGoesFirst(rival, item) })
}

func (m *merge[T]) takeKeptStreak() int {
	rival := m.next(m.moved)
	return m.takeStreak(&m.kept, &m.moved, func(item T) bool { return m.keptGoesFirst(item, rival) })
}

// takeStreak places the items of a run that go first, and then the other run's item that ends the streak.
func (m *merge[T]) takeStreak(run, other *[]T, goesFirst func(T) bool) int {
	items := *run
	var length int
	if m.backwards {
		length = len(items) - gallopBackwards(len(items), func(i int) bool { return goesFirst(items[i]) })
	} else {
		length = gallopForwards(len(items), func(i int) bool { return !goesFirst(items[i]) })
	}
	m.take(run, length)
	if !m.isDecided() {
		m.take(other, 1)
	}
	return length
}
