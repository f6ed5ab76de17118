package events_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file answers searches in the plainest way, by looking at every event.

// A record is an event, or a bucket's key, by the names of its fields. A value is a string or an int64.
type record map[string]any

// A clause is a query, a filter, a sort or a step's condition, as logic writes it.
type clause struct {
	Field string `json:"field"`
	Type  string `json:"type,omitzero"`
	Op    string `json:"op,omitzero"`
	Order string `json:"order,omitzero"`
	Value any    `json:"value,omitzero"`
	Gte   any    `json:"gte,omitzero"`
	Lte   any    `json:"lte,omitzero"`
}

func compare(a, b any) int {
	if text, ok := a.(string); ok {
		return strings.Compare(text, b.(string))
	}
	return cmp.Compare(a.(int64), b.(int64))
}

func words(text any) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(text.(string), "-", " ")))
}

// test gives the function that tells whether the clause is true of a value.
func (c clause) test() func(any) bool {
	switch c.Type {
	case "range":
		return func(v any) bool {
			return (c.Gte == nil || compare(v, c.Gte) >= 0) && (c.Lte == nil || compare(v, c.Lte) <= 0)
		}
	case "wildcard":
		shape := regexp.MustCompile("^" + strings.NewReplacer("?", ".", "*", ".*").Replace(c.Value.(string)) + "$")
		return func(v any) bool { return shape.MatchString(v.(string)) }
	case "match":
		wanted := words(c.Value)
		return func(v any) bool {
			return slices.ContainsFunc(words(v), func(word string) bool { return slices.Contains(wanted, word) })
		}
	case "match_phrase":
		spaced := func(v any) string { return " " + strings.Join(words(v), " ") + " " }
		return func(v any) bool { return len(words(c.Value)) > 0 && strings.Contains(spaced(v), spaced(c.Value)) }
	}
	orders := map[string][]int{"eq": {0}, "ne": {-1, 1}, "gt": {1}, "lt": {-1}, "gte": {0, 1}, "lte": {-1, 0}}[cmp.Or(c.Op, "eq")]
	return func(v any) bool { return slices.Contains(orders, compare(v, c.Value)) }
}

// keep gives the events of which every clause is as wanted.
func keep(all []record, clauses []clause, wanted bool) []record {
	kept := slices.Clone(all)
	for _, c := range clauses {
		test := c.test()
		kept = slices.DeleteFunc(kept, func(e record) bool { return test(e[c.Field]) != wanted })
	}
	return kept
}

func by(sorts []clause) func(a, b record) int {
	return func(a, b record) int {
		for _, sort := range sorts {
			order := compare(a[sort.Field], b[sort.Field])
			if sort.Order == "desc" {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}
}

func page[T any](all []T, from, size int) []T {
	return all[min(from, len(all)):min(from+size, len(all))]
}

func metas(events []record) []any {
	all := []any{}
	for _, e := range events {
		all = append(all, e["meta"])
	}
	return all
}

type search struct {
	Queries     []clause     `json:"queries"`
	Excludes    []clause     `json:"excludes"`
	Filters     []clause     `json:"filters"`
	Sorts       []clause     `json:"sorts"`
	Aggregation *aggregation `json:"aggregation"`
	From        int          `json:"from"`
	Size        int          `json:"size"`
}

// answer gives the total, the page's metas and the aggregation.
func (s search) answer(all []record) []any {
	found := keep(keep(all, slices.Concat(s.Queries, s.Filters), true), s.Excludes, false)
	if n := len(s.Sorts); n > 0 && s.Sorts[n-1] == (clause{Field: "timestamp", Order: "desc"}) {
		slices.Reverse(found)
	}
	slices.SortStableFunc(found, by(s.Sorts))
	return []any{len(found), metas(page(found, s.From, s.Size)), s.Aggregation.answer(found)}
}

type aggregation struct {
	Queries []clause `json:"queries"`
	Size    int      `json:"size"`
	After   record   `json:"after"`
}

// answer gives whether there are more buckets, and of each its key's values and its count.
func (a *aggregation) answer(found []record) []any {
	if a == nil {
		return nil
	}
	order, buckets := by(a.Queries), [][]any{}
	found = slices.DeleteFunc(slices.Clone(found), func(e record) bool { return a.After != nil && order(e, a.After) <= 0 })
	slices.SortFunc(found, order)
	for len(found) > 0 && len(buckets) < a.Size {
		count := slices.IndexFunc(found, func(e record) bool { return order(e, found[0]) != 0 })
		if count < 0 {
			count = len(found)
		}
		var bucket []any
		for _, query := range a.Queries {
			bucket = append(bucket, found[0][query.Field])
		}
		buckets, found = append(buckets, append(bucket, count)), found[count:]
	}
	return []any{len(found) > 0, buckets}
}

type pattern struct {
	Sequences []step   `json:"sequences"`
	Filter    []clause `json:"filter"`
	MaxSpan   string   `json:"maxSpan"`
	From      int      `json:"from"`
	Size      int      `json:"size"`

	span int64
}

type step struct {
	Conditions   []clause `json:"conditions"`
	SharedFields []string `json:"sharedFields"`
	Type         string   `json:"type"`
}

// byKey gives the events that fit the step, in their order, by the values of its shared fields.
func (s step) byKey(all []record) map[string][]record {
	if s.Type != "any" {
		all = keep(all, []clause{{Field: "type", Value: s.Type}}, true)
	}
	found := map[string][]record{}
	for _, e := range keep(all, s.Conditions, true) {
		var key string
		for _, field := range s.SharedFields {
			key += fmt.Sprint(e[field], "|")
		}
		found[key] = append(found[key], e)
	}
	return found
}

// answer gives the total, and the metas of each match on the page.
func (p pattern) answer(all []record) []any {
	all = keep(all, p.Filter, true)
	begun := map[string][][]record{}
	for key, events := range p.Sequences[0].byKey(all) {
		begun[key] = slices.Collect(slices.Chunk(events, 1))
	}
	for _, step := range p.Sequences[1:] {
		next := step.byKey(all)
		for key := range begun {
			begun[key] = p.extend(begun[key], next[key])
		}
	}
	var matches [][]record
	for _, some := range begun {
		matches = append(matches, some...)
	}
	slices.SortFunc(matches, func(a, b []record) int { return cmp.Compare(end(a), end(b)) })
	shown := []any{}
	for _, match := range page(matches, p.From, p.Size) {
		shown = append(shown, metas(match))
	}
	return []any{len(matches), shown}
}

// extend gives each unfinished match the first event after it, unless that comes too late, or after a newer match.
func (p pattern) extend(begun [][]record, events []record) (longer [][]record) {
	for i, match := range begun {
		for len(events) > 0 && end(events[:1]) <= end(match) {
			events = events[1:]
		}
		if len(events) == 0 || i+1 < len(begun) && end(begun[i+1]) < end(events[:1]) {
			continue
		}
		if events[0]["timestamp"].(int64)-match[0]["timestamp"].(int64) <= p.span {
			longer = append(longer, append(slices.Clone(match), events[0]))
		}
	}
	return longer
}

// end gives the place in the log of the last of some events.
func end(events []record) int { return events[len(events)-1]["place"].(int) }
