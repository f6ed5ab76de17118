package events

import (
	"time"

	"github.com/loc-host/loc-host/agents/events/internal/eventlog"
	"github.com/loc-host/loc-host/engine/agent"
)

// An Event is one entry of the log. Its texts are in WTF-8, as an [agent.String] is.
type Event struct {
	LabelID, Label string
	Source, Target string
	Meta, Type     string
	Time           time.Time
	// Sequence is the event's place in its emit, from 0.
	Sequence int
	// TaskInfo tells who emitted it.
	agent.TaskInfo
}

func (e *Event) row() eventlog.Row {
	return eventlog.Row{
		eventlog.LabelID: {Text: e.LabelID}, eventlog.LabelName: {Text: e.Label},
		eventlog.Source: {Text: e.Source}, eventlog.Target: {Text: e.Target},
		eventlog.Meta: {Text: e.Meta}, eventlog.Type: {Text: e.Type}, eventlog.Sequence: {Number: int64(e.Sequence)},
		eventlog.ExecutionID: {Text: e.ExecutionID}, eventlog.TaskID: {Text: e.TaskID},
		eventlog.ProcessName: {Text: e.Process.Name}, eventlog.LogicName: {Text: e.Logic.Name},
		eventlog.ProcessIdentity: {Text: e.Process.PermanentIdentity}, eventlog.LogicIdentity: {Text: e.Logic.PermanentIdentity},
		eventlog.ProcessRevision: {Number: int64(e.Process.Revision)}, eventlog.LogicRevision: {Number: int64(e.Logic.Revision)},
	}
}

func fromRow(r *eventlog.Row) Event {
	identity := func(name, permanent, revision eventlog.Field) agent.Identity {
		return agent.Identity{Name: r[name].Text, PermanentIdentity: r[permanent].Text, Revision: int(r[revision].Number)}
	}
	return Event{
		LabelID: r[eventlog.LabelID].Text, Label: r[eventlog.LabelName].Text,
		Source: r[eventlog.Source].Text, Target: r[eventlog.Target].Text,
		Meta: r[eventlog.Meta].Text, Type: r[eventlog.Type].Text,
		Time: time.UnixMilli(r[eventlog.Timestamp].Number).UTC(), Sequence: int(r[eventlog.Sequence].Number),
		TaskInfo: agent.TaskInfo{
			ExecutionID: r[eventlog.ExecutionID].Text, TaskID: r[eventlog.TaskID].Text,
			Process: identity(eventlog.ProcessName, eventlog.ProcessIdentity, eventlog.ProcessRevision),
			Logic:   identity(eventlog.LogicName, eventlog.LogicIdentity, eventlog.LogicRevision),
		},
	}
}

// forLogic gives events as logic sees them.
func forLogic(rows []*eventlog.Row) []any {
	identity := func(id agent.Identity) agent.Fields {
		return object("name", id.Name, "permanentIdentity", id.PermanentIdentity, "revision", id.Revision)
	}
	events := make([]any, len(rows))
	for i, row := range rows {
		e := fromRow(row)
		events[i] = object(
			"label", object("id", e.LabelID, "name", e.Label), "sourceDigitalIdentity", e.Source, "targetDigitalIdentity", e.Target,
			"meta", e.Meta, "type", e.Type, "timestamp", e.Time.Format("2006-01-02T15:04:05.000Z"), "sequence", e.Sequence,
			"executionId", e.ExecutionID, "taskId", e.TaskID,
			"dataProcessIdentityContext", identity(e.Process), "logicIdentityContext", identity(e.Logic),
		)
	}
	return events
}

// plain gives a field's value as logic sees it in a key.
func plain(field eventlog.Field, value eventlog.Value) any {
	if field.IsNumber() {
		return value.Number
	}
	return value.Text
}

// object takes each key and then its value.
func object(pairs ...any) agent.Fields {
	fields := make(agent.Fields, len(pairs)/2)
	for i := range fields {
		fields[i] = agent.Field{Key: pairs[2*i].(string), Value: pairs[2*i+1]}
	}
	return fields
}
