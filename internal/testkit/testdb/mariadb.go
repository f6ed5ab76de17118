package testdb

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/go-sql-driver/mysql"
)

var mariadb = &server{
	needs:    "MariaDB (Debian: mariadb-server)",
	scheme:   "mysql",
	admin:    "admin",
	quit:     syscall.SIGKILL,
	shutDown: syscall.SIGTERM,
	files: func(string) map[string]string {
		return map[string]string{passwordFile: "GRANT ALL ON *.* TO admin IDENTIFIED BY '" + adminPassword + "' WITH GRANT OPTION;\n"}
	},
	install: func(dir string) []string {
		return append(mariadbCommand("/usr/bin/mariadb-install-db", dir),
			"--skip-test-db", "--skip-name-resolve")
	},
	serve: func(dir, port string) []string {
		return append(mariadbCommand("/usr/sbin/mariadbd", dir),
			"--bind-address=127.0.0.1", "--port="+port, "--socket=socket", "--skip-name-resolve",
			"--character-set-server=utf8mb4", "--max-connections=200", "--default-time-zone=+05:45",
			"--init-file="+filepath.Join(dir, passwordFile))
	},
}

// quietMySQL keeps the driver from printing a line for each connection that a test breaks.
func quietMySQL() {
	_ = mysql.SetLogger(&mysql.NopLogger{}) // It refuses only nil.
}

// mariadbCommand starts a command with the settings that trade durability for a quick start.
func mariadbCommand(program, dir string) []string {
	return []string{
		program, "--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir,
		"--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync",
		"--innodb-doublewrite=0", "--debug-no-sync",
	}
}

// MariaDB makes a database on the MariaDB server, whose time zone is not UTC.
func MariaDB(t testing.TB) Database {
	t.Helper()
	d := create(t, mariadb,
		"CREATE DATABASE %[1]s",
		"GRANT ALL ON %[1]s.* TO %[1]s IDENTIFIED BY '%[2]s'",
	)
	d.Driver = "mysql"
	d.DSN = mysqlDSN(d)
	return d
}
