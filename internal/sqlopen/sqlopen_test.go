package sqlopen_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/sqlopen"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var readers = map[string]func(sqlopen.Settings) (sqlopen.Source, error){"postgres": sqlopen.PostgreSQL, "mysql": sqlopen.MySQL}

func read(scheme, query string) error {
	_, err := readers[scheme](sqlopen.Settings{URL: scheme + "://app:s3cret@127.0.0.1/shop?" + query, Dir: "."})
	return err
}

func TestOptionsThatCannotMeanWhatTheySay(t *testing.T) {
	for scheme, cases := range map[string]map[string]string{
		"postgres": {
			"password=x&s3cret=y":               "write & as %26",
			"sslmod=require":                    `unknown option "sslmod": did you mean "sslmode"?`,
			"ssl-mode=REQUIRED":                 `did you mean "sslmode"?`,
			"colour=s3cret":                     "the server's settings",
			"ssl_mode=require":                  `did you mean "sslmode"?`,
			"sslmode=s3cret":                    "sslmode is invalid",
			"sslmode=require&sslmode=disable":   "sslmode is given twice",
			"gssencmode=require":                "gssencmode can only be disable or prefer",
			"client_encoding=LATIN1":            "client_encoding can only be UTF8",
			"keepalives_idle=s3cret":            "keepalives_idle must be a whole number",
			"sslcrl=revoked.pem":                "sslcrl is not supported",
			"hostaddr=db":                       "must be an IP address",
			"hostaddr=127.0.0.1,127.0.0.2":      "one address for each host",
			"connection_limit=1":                "the connection's key pool",
			"sslrootcert=absent&pool_mode=some": "pool_mode can only be session or transaction",
		},
		"mysql": {
			"password=x&s3cret=y":             "write & as %26",
			"ssl-mode=s3cret":                 "ssl-mode has an unknown value",
			"ssl-mode=REQUIRED&tls=false":     "tls contradicts ssl-mode",
			"ssl-mode=REQUIRED&sslMode=other": "ssl-mode is given twice",
			"ssl-mode=VERIFY_CA":              "needs ssl-ca",
			"ssl-mode=DISABLED&ssl-ca=s3cret": "ssl-ca has no effect",
			"ssl-ca=sqlopen.go":               "no certificate in PEM",
			"ssl_verify_cert=true":            "unknown option",
			"useSSL=true":                     "unknown option",
			"parsetime=true":                  `did you mean "parseTime"?`,
			"timeout=s3cret":                  "timeout has a value that",
			"charset=latin1":                  "charset can only be utf8mb4",
			"collation=latin1_swedish_ci":     "one of utf8mb4's",
			"time_zone=Europe/Berlin":         "time_zone can only be UTC",
			"autocommit=0":                    "autocommit can only be 1",
			"sql_mode=":                       "has no value",
		},
	} {
		for query, want := range cases {
			got := fmt.Sprint(read(scheme, query))
			if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
				t.Errorf("%s %s: got %s, want %q and no password", scheme, query, got, want)
			}
		}
	}
}

func TestOtherSpellingsOfWhatSessionsHave(t *testing.T) {
	must.Succeed(t, read("postgres", "client_encoding=unicode"))
	for _, zone := range []string{"'utc'", "%27Etc%2FUTC%27", "'+0:00'", "GMT"} {
		must.Succeed(t, read("mysql", "time_zone="+zone))
	}
}

func TestEverySettingOfASessionCanStandInAURL(t *testing.T) {
	const settings = "SELECT string_agg(name, ' ') FROM pg_settings WHERE context IN ('user', 'superuser', 'backend') AND name <> 'client_encoding'"
	var names string
	must.Succeed(t, testdb.PostgreSQL(t).Admin.QueryRow(settings).Scan(&names))
	for name := range strings.FieldsSeq(names) {
		must.Succeed(t, read("postgres", name+"=1"))
	}
}

func TestMissingFileCanBeToldApart(t *testing.T) {
	for scheme, query := range map[string]string{"postgres": "sslrootcert=s3cret", "mysql": "ssl-ca=s3cret"} {
		if err := read(scheme, query); !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

// ask gives a query's one value on a new pool, or else the error.
func ask(t *testing.T, d testdb.Database, options, query string) string {
	var answer string
	if err := d.Open(t, "?"+options, 1).QueryRow(query).Scan(&answer); err != nil {
		return err.Error()
	}
	return answer
}

func TestPostgresOptions(t *testing.T) {
	d := testdb.PostgreSQL(t)
	for options, want := range map[string][2]string{
		"fallback_application_name=shop&sslcompression=0&keepalives=0": {"application_name", "shop"},
		"schema=Shop&pgbouncer=true&supa=base-pooler.x":                {"search_path", `"Shop"`},
		"options=-c%20geqo%3Doff&load_balance_hosts=random":            {"geqo", "off"},
		"options=-c%20client_encoding%3DLATIN1&gssencmode=prefer":      {"client_encoding", "UTF8"},
		"enable_seqscan=off":     {"enable_seqscan", "off"},
		"application_name=a;b+c": {"application_name", "a;b+c"},
		"statement_timeout=5s&ssl_min_protocol_version=TLSv1.3":        {"statement_timeout", "5s"},
		"app.tenant=7&host=db.invalid&hostaddr=127.0.0.1&keepalives=1": {"app.tenant", "7"},
	} {
		must.Equal(t, options, ask(t, d, options, "SHOW "+want[0]), want[1])
	}
	for _, options := range []string{"sslmode=no-verify", "ssl=true"} {
		if got := ask(t, d, options, "SELECT 1"); !strings.Contains(got, "refused TLS") {
			t.Errorf("%s: got %s from a server without TLS", options, got)
		}
	}
}

func TestMySQLOptions(t *testing.T) {
	d := testdb.MySQL(t)
	for options, want := range map[string]string{
		"":                                           "TLS",
		"ssl-mode=REQUIRED":                          "TLS",
		"sslmode=require&reconnect=true":             "TLS",
		"tls=skip-verify&connect_timeout=5":          "TLS",
		"ssl-mode=DISABLED":                          "plain",
		"ssl-mode=VERIFY_CA&ssl-ca=" + d.CAFile:      "TLS",
		"ssl-ca=" + otherAuthority(d):                "unknown authority",
		"sslMode=VERIFY_IDENTITY&ssl_ca=" + d.CAFile: "failed to verify certificate",
		"sslaccept=strict":                           "failed to verify certificate",
		`ssl={"rejectUnauthorized":true}`:            "failed to verify certificate",
	} {
		var name, cipher string
		err := d.Open(t, "?"+options, 1).QueryRow("SHOW STATUS LIKE 'Ssl_cipher'").Scan(&name, &cipher)
		got := map[bool]string{true: "plain", false: "TLS"}[cipher == ""]
		if err != nil {
			got = "error: " + strings.ReplaceAll(err.Error(), "TLS", "")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", options, got, want)
		}
	}
	must.Equal(t, "a variable", ask(t, d, "sql_mode=ANSI_QUOTES", "SELECT @@sql_mode"), "ANSI_QUOTES")
	must.Equal(t, "the collation", ask(t, d, "charset=utf8&collation=utf8_bin", "SELECT @@collation_connection"), "utf8mb4_bin")

	_, err := d.Admin.Exec("ALTER USER " + d.User + " REQUIRE X509")
	must.Succeed(t, err)
	dir := filepath.Dir(d.CAFile)
	identity := "ssl-cert=" + filepath.Join(dir, "client-cert.pem") + "&ssl-key=" + filepath.Join(dir, "client-key.pem")
	must.Equal(t, "with a certificate", ask(t, d, identity, "SELECT 1"), "1")
	must.Equal(t, "refused without one", strings.Contains(ask(t, d, "", "SELECT 1"), "denied"), true)
}

// otherAuthority is a certificate that has not signed the server's.
func otherAuthority(d testdb.Database) string {
	return filepath.Join(filepath.Dir(d.CAFile), "client-cert.pem")
}

func TestRequiredTLSNeverFallsBack(t *testing.T) {
	if got := ask(t, testdb.MariaDB(t), "ssl-mode=REQUIRED", "SELECT 1"); !strings.Contains(got, "does not support TLS") {
		t.Errorf("got %s from a server without TLS", got)
	}
}
