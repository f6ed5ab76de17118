package testdb

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

// Oracle's mysqld has the same name as a link to MariaDB's, so a variable can say where it is.
var mysqld = cmp.Or(os.Getenv("LOC_HOST_TEST_MYSQLD"), "mysqld")

var oracleMySQL = &server{
	needs:    "Oracle's mysqld in LOC_HOST_TEST_MYSQLD or on the PATH (conda-forge: mysql-server)",
	scheme:   "mysql",
	admin:    "admin",
	quit:     syscall.SIGKILL,
	shutDown: syscall.SIGTERM,
	// It may be installed in root's home, where no other user could run it.
	runsAsRoot: true,
	namesake:   "MariaDB",
	files: func(string) map[string]string {
		return map[string]string{passwordFile: "CREATE USER IF NOT EXISTS admin IDENTIFIED BY '" + adminPassword + "';\n" +
			"GRANT ALL ON *.* TO admin WITH GRANT OPTION;\nDROP USER IF EXISTS root@localhost;\n"}
	},
	install: func(dir string) []string { return append(mysqlCommand(dir), "--initialize-insecure") },
	serve: func(dir, port string) []string {
		return append(mysqlCommand(dir),
			"--bind-address=127.0.0.1", "--port="+port, "--socket=socket", "--skip-name-resolve", "--mysqlx=OFF",
			"--max-connections=200", "--default-time-zone=+05:45", "--init-file="+filepath.Join(dir, passwordFile))
	},
}

// mysqlCommand starts a command with the settings that trade durability for a quick start.
func mysqlCommand(dir string) []string {
	return []string{
		mysqld, "--no-defaults", "--user=root", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir,
		"--innodb-redo-log-capacity=16M", "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync",
		"--innodb-doublewrite=OFF", "--skip-log-bin", "--performance-schema=OFF", "--secure-file-priv=NULL",
	}
}

// MySQL makes a database on Oracle's MySQL server, whose time zone is not UTC. It offers TLS.
func MySQL(t testing.TB) Database {
	t.Helper()
	testenv.NoRaceToFind(t) // that MariaDB would not show
	d := create(t, oracleMySQL,
		"CREATE DATABASE %[1]s",
		"CREATE USER %[1]s IDENTIFIED BY '%[2]s'",
		"GRANT ALL ON %[1]s.* TO %[1]s",
	)
	d.Driver = "mysql"
	d.DSN = mysqlDSN(d)
	d.CAFile = filepath.Join(oracleMySQL.dir, "data", "ca.pem")
	return d
}

func mysqlDSN(d Database) string {
	return fmt.Sprintf("%s:%s@tcp(%s)/%s?charset=utf8mb4", d.User, d.Password, d.Address, d.Name)
}
