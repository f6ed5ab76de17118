package localstorage_test

import (
	"sync"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/loc-host/loc-host/agents/internal/storetest"
	"github.com/loc-host/loc-host/agents/localstorage"
	"github.com/loc-host/loc-host/agents/statedb"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestValuesBelongToAProcessAndExpire(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, db statedb.DB) {
		run := func(process, body string) {
			storetest.Run(t, localstorage.New(statedb.Opened(db)), process, `const s = LocalStorageAgent, odd = "a\0\ud83d".repeat(3000);`+body)
		}
		run("a", `await s.putString(odd, odd); await s.putJson("j", [odd, 1]); await s.putByteArray("b", [0, 255]); await s.putString("", "");
			await s.putString("brief", "x", 1); await s.putString("gone", "x"); await s.delete("gone");
			await fails(s.putString("k", "v", 86401), "TypeError: LocalStorageAgent.putString: seconds must be from 1 to 86400");`)
		run("b", `same(await s.get("j"), null); await new Promise((wake) => setTimeout(wake, 1100));`)
		run("a", `same([await s.get(odd), await s.get("j"), [...await s.get("b")], await s.get("")], [odd, [odd, 1], [0, 255], ""]);
			same([await s.get("brief"), await s.get("gone")], [null, null]); await s.putJson("j", 2); same(await s.get("j"), 2);`)
		var rows int
		if err := db.Pool.QueryRow("SELECT count(*) FROM local_storage").Scan(&rows); err != nil || rows != 4 {
			t.Errorf("%d rows are left, want the 4 that live (%v)", rows, err)
		}
		storetest.Exec(t, db, "UPDATE agent_formats SET format = 99")
		run("a", `await fails(s.get("j"), "a newer loc-host has written them (format 99")`)
	})
}

func TestPutIfAbsentKeepsALiveValue(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, db statedb.DB) {
		run := func(body string) {
			storetest.Run(t, localstorage.New(statedb.Opened(db)), "a", `const s = LocalStorageAgent;`+body)
		}
		run(`same([await s.putIfAbsent("k", { n: 1 }), await s.putIfAbsent("k", 2), await s.get("k")], [true, false, { n: 1 }]);
			await s.delete("k"); same([await s.putIfAbsent("k", new Uint8Array([7])), [...await s.get("k")]], [true, [7]]);
			await fails(s.putIfAbsent("k", 1, 0), "seconds must be from 1 to 86400");`)
		storetest.Exec(t, db, "UPDATE local_storage SET expires = 1")
		run(`same([await s.putIfAbsent("k", "new"), await s.putIfAbsent("k", "newer"), await s.get("k")], [true, false, "new"]);`)
	})
}

func TestOneOfManyPutsIfAbsent(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, db statedb.DB) {
		machines := []agent.Agent{localstorage.New(statedb.Opened(db)), localstorage.New(statedb.Opened(db))}
		var tasks sync.WaitGroup
		for i := range 8 {
			// A task that is told that it stored must find its own value, and any other must not.
			tasks.Go(func() {
				storetest.Run(t, machines[i%2], "a", `const s = LocalStorageAgent, me = Math.random();
					for (let key = 0; key < 15; key++) {
						await s.putJson("shared", me);
						same(await s.putIfAbsent("k" + key, me), await s.get("k" + key) === me);
						same(typeof await s.get("k" + key), "number");
					}`)
			})
		}
		tasks.Wait()
	})
}
