package eventlog

import (
	"cmp"
	"slices"
)

// A Sort is one field of an order.
type Sort struct {
	Field      Field
	Descending bool
}

// An Order compares events by each of its sorts in turn.
type Order []Sort

func (o Order) fields() (fields []Field) {
	for _, sort := range o {
		fields = append(fields, sort.Field)
	}
	return fields
}

func (o Order) compare(a, b []Value) int {
	for i, sort := range o {
		if order := a[i].Compare(b[i]); order != 0 && sort.Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

// appendKey adds an event's values of some fields to a key.
func appendKey(key []Value, row *Row, fields []Field) []Value {
	for _, field := range fields {
		key = append(key, row[field])
	}
	return key
}

// Page gives the ids of a set at some places in an order. Events that the order cannot tell apart are
// oldest first, unless its last sort is by descending time.
func (v *View) Page(set Set, order Order, from, size uint) ([]uint, error) {
	total := set.Count()
	if from >= total || size == 0 {
		return nil, nil
	}
	size = min(size, total-from)
	newest := len(order) > 0 && order[len(order)-1] == Sort{Timestamp, true}
	switch {
	case len(order) == 0 || order[0] == Sort{Timestamp, false} && len(order) == 1:
		return run(set, from, size), nil
	case newest && len(order) == 1:
		ids := run(set, total-from-size, size)
		slices.Reverse(ids)
		return ids, nil
	case order[0].Field == Timestamp:
		return v.pageByTime(set, order, newest, from, size)
	}
	return v.sorted(set, order, newest, from, size)
}

// run gives size ids of a set, from the one at a place.
func run(set Set, from, size uint) []uint {
	_, ids := set.NextSetMany(set.Select(from), make([]uint, size))
	return ids
}

// pageByTime sorts only the events whose times are on the page.
func (v *View) pageByTime(set Set, order Order, newest bool, from, size uint) ([]uint, error) {
	ids, err := v.Page(set, order[:1], from, size)
	if err != nil {
		return nil, err
	}
	ends, err := v.Load([]uint{slices.Min(ids), slices.Max(ids)}, 1<<30)
	if err != nil {
		return nil, err
	}
	since, until := AtLeast(Timestamp, ends[0][Timestamp]), Not(Above(Timestamp, ends[1][Timestamp]))
	ahead := Not(since)
	if order[0].Descending {
		ahead = Not(until)
	}
	skipped, err := ahead.narrow(v, set)
	if err != nil {
		return nil, err
	}
	if set, err = All(since, until).narrow(v, set); err != nil {
		return nil, err
	}
	return v.sorted(set, order, newest, from-skipped.Count(), size)
}

// sorted reads the whole set, and remembers only what can still be on the page or before it.
func (v *View) sorted(set Set, order Order, newest bool, from, size uint) (ids []uint, err error) {
	type entry struct {
		id  uint
		key []Value
	}
	best := least[entry]{size: int(from + size), compare: func(a, b entry) int {
		if newest {
			a.id, b.id = b.id, a.id
		}
		return cmp.Or(order.compare(a.key, b.key), cmp.Compare(a.id, b.id))
	}}
	fields := order.fields()
	err = v.scan(set.EachSet(), fields, func(id uint, row *Row) error {
		best.add(entry{id, appendKey(nil, row, fields)})
		return nil
	})
	all := best.sorted()
	for _, entry := range all[min(int(from), len(all)):] {
		ids = append(ids, entry.id)
	}
	return ids, err
}

// least keeps the least of the items that it is given, in memory for twice that many.
type least[T any] struct {
	size    int
	compare func(a, b T) int
	// dropped, if set, is told of each item that was kept for a while.
	dropped func(T)

	items []T
	full  bool // the first size items are sorted, and the last of them is a bound
}

// add tells whether the item is kept, for now.
func (l *least[T]) add(item T) bool {
	if len(l.items) >= 2*l.size {
		l.sorted()
	}
	if l.full && l.compare(item, l.items[l.size-1]) > 0 {
		return false
	}
	l.items = append(l.items, item)
	return true
}

func (l *least[T]) sorted() []T {
	slices.SortFunc(l.items, l.compare)
	if l.full = len(l.items) >= l.size; !l.full {
		return l.items
	}
	if l.dropped != nil {
		for _, item := range l.items[l.size:] {
			l.dropped(item)
		}
	}
	l.items = l.items[:l.size]
	return l.items
}
