package wire_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/engine/internal/sandbox/wire"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func values(depth int) *rapid.Generator[any] {
	data := rapid.SliceOfN(rapid.Byte(), 1, 20)
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Just[any](agent.Self), rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), data.AsAny(),
		rapid.Map(data, func(b []byte) any { return string(b) }), // it need not be UTF-8
		rapid.Map(data, func(b []byte) any { return json.RawMessage(b) }),
		rapid.Map(data, func(b []byte) any { return bytes.Repeat(b, wire.Large) }),
		rapid.Map(data, func(b []byte) any { return new(big.Int).SetBytes(append([]byte{1}, b...)) }),
		rapid.Map(rapid.Int64Range(-8e15, 8e15), func(ms int64) any { return time.UnixMilli(ms).UTC() }),
	}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(values(depth-1), 1, 4).AsAny(),
			rapid.Map(values(depth-1), func(value any) any { return agent.Fields{{Key: "z", Value: value}, {Key: "a"}} }))
	}
	return rapid.OneOf(kinds...)
}

func written(messages ...*wire.Message) *bytes.Buffer {
	var pipe bytes.Buffer
	sender := wire.NewSender(&pipe)
	defer sender.Close()
	for _, m := range messages {
		sender.Send(m)
	}
	sender.Flush()
	return &pipe
}

func TestValuesArriveAsTheyWereSent(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		sent := rapid.SliceOfN(values(2), 1, 3).Draw(t, "values")
		var messages []*wire.Message
		for i, value := range sent {
			messages = append(messages, wire.New(wire.Reply, uint64(i)))
			must.Do(messages[i].Value(value))
		}
		reader := wire.NewReader(written(messages...))
		for i, want := range sent {
			frame := must.Get(wire.Receive(reader))
			if got := frame.Value(); frame.ID != uint64(i) || frame.Err() != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("message %d has %.100v, %v", frame.ID, got, frame.Err())
			}
		}
	})
}

// No bytes from a sandbox may crash its host.
func FuzzFrame(f *testing.F) {
	list := wire.New(wire.Invoke, 1)
	must.Do(list.Value([]any{"a", agent.Fields{{Key: "b", Value: 1.5}}}))
	f.Add(written(list).Bytes()[1:])
	f.Add(written(wire.New(wire.Halted, 2).Cause(&wire.CallError{Message: "no"})).Bytes()[1:])
	f.Fuzz(func(t *testing.T, data []byte) {
		wire.Parse(data).Value()
		wire.Parse(data).Job()
		wire.Parse(data).Agents()
		wire.ParseMethods(data)
		if halt := wire.Parse(data).Halt(); halt.Cause == nil {
			t.Error("a halt has no cause")
		}
	})
}
