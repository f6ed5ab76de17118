package testdb_test

import (
	"database/sql"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestEachDatabaseIsEmpty(t *testing.T) {
	servers := map[string]func(testing.TB) testdb.Database{"PostgreSQL": testdb.PostgreSQL, "MariaDB": testdb.MariaDB}
	for name, create := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for range 2 {
				d := create(t)
				db, err := sql.Open(d.Driver, d.DSN)
				if err != nil {
					t.Fatal(err)
				}
				if _, err := db.ExecContext(t.Context(), "CREATE TABLE t (id int)"); err != nil {
					t.Error(err)
				}
				if err := db.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
}
