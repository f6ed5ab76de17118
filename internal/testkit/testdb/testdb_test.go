package testdb_test

import (
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestEachDatabaseIsEmpty(t *testing.T) {
	servers := map[string]func(testing.TB) testdb.Database{
		"SQLite": testdb.SQLite, "PostgreSQL": testdb.PostgreSQL, "PgBouncer": testdb.PgBouncer, "MariaDB": testdb.MariaDB, "MySQL": testdb.MySQL,
	}
	for name, create := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for range 2 {
				if _, err := create(t).Open(t, "", 1).ExecContext(t.Context(), "CREATE TABLE t (id int)"); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
