package database_test

import (
	"context"
	"testing"

	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// onServers runs a test on each server, reached through a proxy. The database also has the table
// log, for writes that must not happen twice, and a function charge that adds its text to that.
func onServers(t *testing.T, test func(*fixture)) {
	t.Helper()
	on(t, func(f *fixture) {
		f.exec("CREATE TABLE log (entry varchar(40))", map[string]string{
			postgres: "CREATE FUNCTION charge(e text) RETURNS int LANGUAGE sql AS 'INSERT INTO log VALUES (e); SELECT 1'",
			mysql:    "CREATE FUNCTION charge(e text) RETURNS int BEGIN INSERT INTO log VALUES (e); RETURN 1; END",
		}[f.name])
		f.Database, f.proxy = f.Proxied(f.TB)
		f.connect(4)
		test(f)
		if pending := f.proxy.Pending(); pending > 0 {
			f.Errorf("%d cuts were never made", pending)
		}
	}, postgres, mysql)
}

// network is the agent with which logic breaks its own connections, at a known point of its work.
func (f *fixture) network() agent.Agent {
	does := func(do func(*agent.Call), params ...agent.Param) agent.Method[agent.Task] {
		return agent.Method[agent.Task]{Mode: agent.Sync, Params: params, Func: func(_ agent.Task, _ context.Context, call *agent.Call) (any, error) {
			do(call)
			return nil, nil
		}}
	}
	return agent.Stateless("Network", agent.Methods[agent.Task]{
		"cut":  does(func(*agent.Call) { f.proxy.Cut() }),
		"down": does(func(*agent.Call) { f.proxy.SetDown(true) }),
		"up":   does(func(*agent.Call) { f.proxy.SetDown(false) }),
		"cutAt": does(func(call *agent.Call) { f.proxy.CutAt(testserver.Moment(call.String(0)), call.String(1)) },
			agent.Param{Name: "moment"}, agent.Param{Name: "text"}),
	})
}
