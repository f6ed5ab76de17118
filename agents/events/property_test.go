package events_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/agents/events"
	"github.com/loc-host/loc-host/agents/internal/storetest"
	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

var (
	textFields = []string{"label_name", "source_digital_identity", "target_digital_identity", "type", "data_process_name"}
	allFields  = append([]string{"timestamp", "sequence"}, textFields...)
)

// One kind of database is enough, as it only gives rows by their ids and their time.
func TestSearchesAgreeWithAModel(t *testing.T) {
	testenv.Slow(t)
	testenv.NoRaceToFind(t)
	t.Parallel()
	db := storetest.New(t, "SQLite")
	log := events.New(statedb.Opened(db))
	all := fill(t, log, db)
	agree := func(r *rapid.T, request any, code string, want []any) {
		if err := storetest.Try(t.Context(), log, "p", fmt.Sprintf("%s const request = %s, want = %s; %s", helpers, literal(request), literal(want), code)); err != nil {
			r.Fatalf("%s\n%v", literal(request), err)
		}
	}
	t.Run("search", func(t *testing.T) {
		testenv.Check(t, func(r *rapid.T) {
			s := drawer{r, all}.search()
			agree(r, s, `const got = await e.search(request), groups = got.aggregation;
				same([got.total, metas(got), groups && [groups.after != null, groups.buckets.map((b) => [...Object.values(b.key), b.docCount])]], want);`, s.answer(all))
		})
	})
	t.Run("searchWithPattern", func(t *testing.T) {
		testenv.Check(t, func(r *rapid.T) {
			p := drawer{r, all}.pattern()
			agree(r, p, `const got = await e.searchWithPattern(request); same([got.total, got.sequences.map(metas)], want);`, p.answer(all))
		})
	})
}

func literal(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// fill emits two blocks of the index and the start of a third. One emit ends with a block, and one runs past the end of one.
func fill(t *testing.T, log *events.Agent, db statedb.DB) (all []record) {
	random := rand.New(rand.NewPCG(1, 1))
	vocabulary := []string{"order", "Order", "paid", "PAID", "Äpfel", "äpfel", "sent", "a_b", "7"}
	word := func() string { return vocabulary[random.IntN(len(vocabulary))] }
	for i, size := range []int{1, 700, 3, 1300, 44, 2, 900, 1100, 90, 5, 60} {
		process, now := fmt.Sprint("p", i%3), future+int64(i/2*i) // some emits share a time
		var emitted []record
		for sequence := range size {
			label, source := word()+" "+word()+"-"+word(), fmt.Sprint("c-", random.IntN(12))
			target := []string{"", fmt.Sprint("c-", random.IntN(12)), fmt.Sprint("t-", len(all))}[random.IntN(3)]
			kind, meta := []string{"default", "audit"}[random.IntN(2)], fmt.Sprint(len(all))
			emitted = append(emitted, record{"labelName": label, "sourceDID": source, "targetDID": target, "type": kind, "meta": meta})
			all = append(all, record{
				"label_name": label, "source_digital_identity": source, "target_digital_identity": target, "type": kind, "meta": meta,
				"data_process_name": process, "timestamp": now, "sequence": int64(sequence), "place": len(all),
			})
		}
		setClock(t, log, db, now)
		storetest.Run(t, log, process, fmt.Sprintf("await EventAgent.emit(%s)", literal(emitted)))
	}
	return all
}

// A drawer makes requests from the values that are in the log, so that most of them find something.
type drawer struct {
	*rapid.T
	all []record
}

func pick[T any](d drawer, options ...T) T { return rapid.SampledFrom(options).Draw(d.T, "choice") }

func several[T any](d drawer, least, most int, draw func() T) (all []T) {
	for range rapid.IntRange(least, most).Draw(d.T, "count") {
		all = append(all, draw())
	}
	return all
}

func (d drawer) value(field string) any {
	// Rapid favours small numbers, which the factor spreads over the log.
	value := d.all[rapid.IntRange(0, len(d.all)).Draw(d.T, "event")*997%len(d.all)][field]
	if number, ok := value.(int64); ok {
		return number + pick[int64](d, 0, 1, -1)
	}
	return value
}

func (d drawer) query() clause {
	kind := pick(d, "match", "match_phrase", "term")
	if kind == "term" {
		field := pick(d, allFields...)
		return clause{Field: field, Type: kind, Value: d.value(field)}
	}
	field := pick(d, textFields...)
	some := page(words(d.value(field)), pick(d, 0, 1), pick(d, 2, 1, 3))
	return clause{Field: field, Type: kind, Value: strings.ToUpper(strings.Join(some, " "))}
}

func (d drawer) filter() clause {
	if pick(d, "range", "wildcard") == "range" {
		field := pick(d, allFields...)
		return clause{Field: field, Type: "range", Gte: pick(d, d.value(field), nil), Lte: pick(d, nil, d.value(field))}
	}
	field, shape := pick(d, textFields...), ""
	for _, character := range d.value(field).(string) {
		shape += pick(d, "*", string(character), "?", "*"+string(character))
	}
	return clause{Field: field, Type: "wildcard", Value: shape}
}

func (d drawer) sort() clause {
	return clause{Field: pick(d, allFields...), Order: pick(d, "desc", "asc")}
}

func (d drawer) search() search {
	s := search{
		Queries: several(d, 0, 2, d.query), Excludes: several(d, 0, 1, d.query), Filters: several(d, 0, 1, d.filter),
		Sorts: several(d, 0, 3, d.sort), From: pick(d, 0, 1, 63, 700, 2047), Size: pick(d, 9, 70, 1, 0),
	}
	if pick(d, false, true) {
		fields := slices.Compact(several(d, 1, 2, func() string { return pick(d, allFields...) }))
		s.Aggregation = &aggregation{Size: pick(d, 3, 1, 40)}
		after := record{}
		for _, field := range fields {
			s.Aggregation.Queries = append(s.Aggregation.Queries, clause{Field: field, Order: pick(d, "asc", "desc")})
			after[field] = d.value(field)
		}
		s.Aggregation.After = pick(d, nil, after)
	}
	return s
}

func (d drawer) pattern() pattern {
	shared, span := pick(d, 1, 0, 2), pick[int64](d, 1000, 0, 2, 9)
	condition := func() clause {
		field := pick(d, allFields...)
		return clause{Field: field, Op: pick(d, "ne", "gte", "lte", "eq", "gt", "lt"), Value: d.value(field)}
	}
	identity := func() string { return pick(d, "source_digital_identity", "target_digital_identity") }
	return pattern{
		Sequences: several(d, 2, 4, func() step {
			return step{several(d, 0, 2, condition), several(d, shared, shared, identity), pick(d, "any", "default", "audit")}
		}),
		Filter: several(d, 0, 1, d.filter), MaxSpan: fmt.Sprint(span, "ms"), span: span, From: pick(d, 0, 5, 200), Size: pick(d, 9, 0),
	}
}
