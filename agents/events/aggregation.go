package events

import (
	"github.com/loc-host/loc-host/agents/events/internal/eventlog"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/argument"
)

// An aggregation counts a search's matches by their values in some fields.
type aggregation struct {
	order eventlog.Order
	after []eventlog.Value
	size  uint
}

func readAggregation(value argument.Value) *aggregation {
	if value.IsMissing() {
		return nil
	}
	request := value.Object("queries", "size", "after")
	a := &aggregation{size: request.Get("size").Count(defaultSize)}
	a.order = readEach(request.Get("queries"), func(item argument.Value) eventlog.Sort {
		// A search's query is accepted as it is, but only names a field here.
		query := item.Object("field", "order", "type", "value")
		query.Get("type").Choice("terms", "term", "match", "match_phrase")
		return readSort(query)
	})
	if len(a.order) == 0 {
		request.Get("queries").Fail("needs a field to group by")
	}
	if after := request.Get("after").Object(eventlog.Searchable()...); !after.IsEmpty() {
		for _, sort := range a.order {
			value, _ := readValue(sort.Field, after.Get(sort.Field.String()))
			a.after = append(a.after, value)
		}
	}
	return a
}

func (a *aggregation) run(view *eventlog.View, set eventlog.Set) (any, error) {
	groups, more, err := view.Groups(set, a.order, a.after, a.size)
	buckets := make([]any, len(groups))
	for i, group := range groups {
		buckets[i] = object("key", a.key(group), "docCount", group.Count)
	}
	var after any
	if more && len(groups) > 0 {
		after = a.key(groups[len(groups)-1])
	}
	return object("after", after, "buckets", buckets), err
}

func (a *aggregation) key(group *eventlog.Group) (key agent.Fields) {
	for i, sort := range a.order {
		key = append(key, agent.Field{Key: sort.Field.String(), Value: plain(sort.Field, group.Key[i])})
	}
	return key
}
