package eventlog

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/loc-host/loc-host/agents/internal/tables"
)

// The commit that fills a block of events writes the block's index, which never changes. It is a hash
// table from terms to the events that have them, with a row for each bucket. Other commits write no
// index, and a search reads the events of the unfinished block itself.
//
// A bucket is a run of pairs, each part led by its length: a term, and the gaps between its events'
// places in the block. All numbers are varints.
const (
	blockSize = 2048
	buckets   = 512
)

// A term is a field's number, one of these, and a value or word of the field.
const wholeTerm, wordTerm = '=', '~'

func term(field Field, kind byte, value Value) string {
	if field.IsNumber() {
		return string(binary.AppendVarint([]byte{byte(field), kind}, value.Number))
	}
	return string([]byte{byte(field), kind}) + value.Text
}

func bucketOf(term string) uint { return uint(crc32.ChecksumIEEE([]byte(term))) % buckets }

// terms gives all by which a value is found.
func terms(field Field, value Value) []string {
	all := []string{term(field, wholeTerm, value)}
	for _, word := range Words(value.Text) {
		all = append(all, term(field, wordTerm, Value{Text: word}))
	}
	return all
}

func indexBlock(ctx context.Context, tx tables.Tx, block uint) error {
	places, err := placesOfTerms(&View{ctx: ctx, db: tx, postgres: tx.Postgres}, block)
	if err != nil {
		return err
	}
	var table [buckets][]byte
	for term, at := range places {
		bucket := &table[bucketOf(term)]
		*bucket = appendPart(appendPart(*bucket, []byte(term)), gaps(at))
	}
	var rows [][]any
	for bucket, data := range table {
		if data != nil {
			rows = append(rows, []any{int64(block*buckets) + int64(bucket), data})
		}
	}
	return tx.Insert(ctx, "event_index", rows, "")
}

func placesOfTerms(v *View, block uint) (map[string][]uint, error) {
	fields := slices.DeleteFunc(allFields(), func(f Field) bool { return f == Timestamp || f == Meta })
	// Most values repeat, and are split into words once.
	var values [Meta]map[Value][]uint
	for _, field := range fields {
		values[field] = map[Value][]uint{}
	}
	first := block * blockSize
	err := v.scan(span(first, first+blockSize).EachSet(), fields, func(id uint, row *Row) error {
		for _, field := range fields {
			values[field][row[field]] = append(values[field][row[field]], id-first)
		}
		return nil
	})
	places := map[string][]uint{}
	for _, field := range fields {
		for value, at := range values[field] {
			for _, term := range terms(field, value) {
				places[term] = append(places[term], at...)
			}
		}
	}
	return places, err
}

func gaps(places []uint) (data []byte) {
	slices.Sort(places)
	var last uint
	for _, place := range slices.Compact(places) {
		data, last = binary.AppendUvarint(data, uint64(place-last)), place
	}
	return data
}

func appendPart(data, part []byte) []byte {
	return append(binary.AppendUvarint(data, uint64(len(part))), part...)
}

func cutPart(data []byte) (part, rest []byte, ok bool) {
	length, size := binary.Uvarint(data)
	if size <= 0 || length > uint64(len(data)-size) {
		return nil, nil, false
	}
	return data[size:][:length], data[size:][length:], true
}

var errDamaged = errors.New("the table event_index is damaged")

// indexed is the count of the events in full blocks.
func (v *View) indexed() uint { return v.count - v.count%blockSize }

// lookUp gives those of the indexed events in a set that have any of the terms.
func (v *View) lookUp(set Set, wanted map[string]bool) (Set, error) {
	holding := map[uint]bool{}
	for term := range wanted {
		holding[bucketOf(term)] = true
	}
	var rows []uint
	for id, ok := set.NextSet(0); ok && id < v.indexed(); id, ok = set.NextSet(id - id%blockSize + blockSize) {
		for bucket := range holding {
			rows = append(rows, id/blockSize*buckets+bucket)
		}
	}
	slices.Sort(rows)

	found := bitset.New(v.count)
	var data sql.RawBytes
	err := v.read("SELECT id, terms FROM event_index", slices.Values(rows), []any{&data}, func(row uint) error {
		return readBucket(data, wanted, row/buckets*blockSize, found)
	})
	found.InPlaceIntersection(set)
	return found, err
}

func readBucket(data []byte, wanted map[string]bool, first uint, found Set) error {
	for len(data) > 0 {
		term, rest, _ := cutPart(data)
		gaps, rest, ok := cutPart(rest)
		if !ok || wanted[string(term)] && !readGaps(gaps, first, found) {
			return errDamaged
		}
		data = rest
	}
	return nil
}

func readGaps(gaps []byte, first uint, found Set) bool {
	for place := uint64(0); len(gaps) > 0; {
		gap, size := binary.Uvarint(gaps)
		if place += gap; size <= 0 || place >= blockSize {
			return false
		}
		found.Set(first + uint(place))
		gaps = gaps[size:]
	}
	return true
}
