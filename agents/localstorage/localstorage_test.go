package localstorage_test

import (
	"testing"

	_ "modernc.org/sqlite"

	"github.com/loc-host/loc-host/agents/internal/storetest"
	"github.com/loc-host/loc-host/agents/localstorage"
	"github.com/loc-host/loc-host/agents/statedb"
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
