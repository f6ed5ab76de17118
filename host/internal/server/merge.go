package server

import (
	"bytes"
	"encoding/json"
	"slices"
)

// An object is JSON whose keys keep the order in which they first came.
type object struct {
	keys   []string
	values map[string]json.RawMessage
}

// merge takes the keys of a result, and tells whether it had any to give: it must be an object, or null.
func (o *object) merge(result json.RawMessage) bool {
	decoder := json.NewDecoder(bytes.NewReader(result))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return string(result) == "null"
	}
	if o.values == nil {
		o.values = map[string]json.RawMessage{}
	}
	for decoder.More() {
		token, _ := decoder.Token() // the engine wrote the result, so it is valid
		key, _ := token.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return false
		}
		if o.values[key] == nil {
			o.keys = append(o.keys, key)
		}
		o.values[key] = value
	}
	return true
}

func (o *object) json() []byte {
	if o.values == nil {
		return []byte("null")
	}
	members := make([][]byte, len(o.keys))
	for i, key := range o.keys {
		quoted, _ := json.Marshal(key)
		members[i] = slices.Concat(quoted, []byte(":"), o.values[key])
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}
