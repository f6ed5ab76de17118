package vm

import "github.com/dop251/goja"

// logicContext makes the ctx of the logic at a place on the railway.
func (t *Task) logicContext(place int) goja.Value {
	return t.Lazy(&contextObject{t, place})
}

type contextObject struct {
	*Task
	place int
}

func (*contextObject) Keys() []string { return []string{"task", "payload", "finish"} }

func (c *contextObject) Make(key string) goja.Value {
	switch key {
	case "task":
		return c.FromGo(c.host.TaskField(c.place))
	case "payload":
		return c.ToValue(c.payload)
	case "finish":
		return c.ToValue(c.finishEarly)
	}
	return nil
}

func (c *contextObject) payload(goja.FunctionCall) goja.Value {
	return c.ToValue(c.resolved(c.FromGo(c.host.Payload())))
}

func (c *contextObject) finishEarly(goja.FunctionCall) goja.Value {
	c.host.FinishEarly()
	return goja.Undefined()
}
