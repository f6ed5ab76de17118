package sqlopen

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/loc-host/loc-host/internal/serverurl"
)

// mysqlDriverOptions are those that the driver reads itself. It takes any other for a variable to SET.
var mysqlDriverOptions = []string{
	"allowAllFiles", "allowCleartextPasswords", "allowFallbackToPlaintext", "allowNativePasswords", "allowOldPasswords",
	"charset", "checkConnLiveness", "clientFoundRows", "collation", "columnsWithAlias", "compress", "connectionAttributes",
	"interpolateParams", "loc", "maxAllowedPacket", "multiStatements", "parseTime", "readTimeout", "rejectReadOnly",
	"serverPubKey", "timeout", "timeTruncate", "tinyInt1IsBool", "tls", "writeTimeout",
}

var (
	mysqlHost = regexp.MustCompile(`^(\[[0-9A-Fa-f:.]+\]|[\w.-]*)(:\d{1,5})?$`)
	// mysqlVariable is how the names of a session's variables look. None starts with ssl or tls.
	mysqlVariable = regexp.MustCompile(`^(?i:[a-z][a-z0-9.]*(_[a-z0-9.]+)+|profiling|timestamp)$`)
	utf8Collation = regexp.MustCompile(`^(?i)utf8(?:mb[34])?(_\w+)$`)
	utcZone       = regexp.MustCompile(`^(?i:[+-]0?0:00|(etc/)?(utc|gmt))$`)
)

// databaseCollation is for the text that a session makes, such as CAST(x AS CHAR). MySQL refuses to
// compare that with a column of another collation.
const databaseCollation = "IF(@@character_set_database = 'utf8mb4', @@collation_database, @@collation_connection)"

// MySQL reads a mysql:// URL, which is also for MariaDB.
func MySQL(s Settings) (Source, error) {
	address, err := serverurl.Parse(s.URL, s.User, s.Password)
	if err != nil {
		return Source{}, err
	}
	host := mysqlHost.FindStringSubmatch(address.Hosts)
	if host == nil {
		return Source{}, errors.New("the URL is not valid: write it as mysql://user:password@host:port/database")
	}
	name, err := url.PathUnescape(address.Name)
	if err != nil {
		return Source{}, errors.New("the URL is not valid: in the database's name, write % as %25")
	}
	o := &options{values: address.Options, url: s.URL}
	security := readMySQLSecurity(o, s)
	o.refusePoolOptions()
	translateMySQLOptions(o)
	setMySQLEncoding(o)
	checkMySQLOptions(o)
	if err := o.problem(); err != nil {
		return Source{}, err
	}
	server := cmp.Or(host[1], "localhost") + cmp.Or(host[2], ":3306")
	config, err := mysql.ParseDSN("tcp(" + server + ")/" + url.PathEscape(name) + "?" + o.values.Encode())
	if err != nil {
		return Source{}, fmt.Errorf("the URL is not valid: %w", err)
	}
	security.apply(config)
	config.User = address.User
	config.Passwd = address.Password
	config.Logger = &mysql.NopLogger{}
	// These follow from the agent's rules, whatever a URL that was written for another program says.
	config.ClientFoundRows = true
	config.ParseTime = false
	config.MultiStatements = false
	connector, err := mysql.NewConnector(config)
	return Source{Connector: timedConnector{connector, cmp.Or(config.Timeout, s.connectTimeout())}}, err
}

// translateMySQLOptions deals with those of other clients, and those that the agent's rules settle.
func translateMySQLOptions(o *options) {
	o.choice("reconnect", "true")
	o.choice("autocommit", "1", "true", "ON")
	seconds := o.count("connect_timeout")
	if seconds > 0 {
		o.setDefault("timeout", fmt.Sprint(seconds, "s"))
	}
	zone := strings.Trim(o.take("time_zone"), `'"`)
	if zone != "" && !utcZone.MatchString(zone) {
		o.fail("time_zone", "can only be UTC, in which sessions start: logic can run SET time_zone")
	}
	// The agent would otherwise set this at each acquire, and set it back.
	o.values.Set("time_zone", "'+00:00'")
}

// setMySQLEncoding has the server take and give all of UTF-8, which it converts for each column.
func setMySQLEncoding(o *options) {
	for _, name := range []string{"charset", "character_set_client", "character_set_connection", "character_set_results"} {
		// The later ones in a list are for servers that lack the first.
		first, _, _ := strings.Cut(strings.ToLower(o.take(name)), ",")
		if !slices.Contains([]string{"", "utf8mb4", "utf8mb3", "utf8"}, strings.Trim(first, `'"`)) {
			o.fail(name, "can only be utf8mb4: the server converts text to and from each column's character set")
		}
	}
	o.values.Set("charset", "utf8mb4")
	if !o.values.Has("collation") {
		o.setDefault("collation_connection", databaseCollation)
		return
	}
	collation := utf8Collation.FindStringSubmatch(o.take("collation"))
	if collation == nil {
		o.fail("collation", "must be one of utf8mb4's")
		return
	}
	o.values.Set("collation", "utf8mb4"+collation[1])
}

func checkMySQLOptions(o *options) {
	for _, name := range o.names() {
		isVariable := mysqlVariable.MatchString(name) && !strings.HasPrefix(name, "ssl") && !strings.HasPrefix(name, "tls")
		switch {
		case name == "strict":
			// The driver panics.
			o.fail(name, "no longer exists: use sql_mode")
		case slices.Contains(mysqlDriverOptions, name):
			// The driver's error would quote the value, and not name the option.
			if _, err := mysql.ParseDSN("/?" + name + "=" + url.QueryEscape(o.values.Get(name))); err != nil {
				o.fail(name, "has a value that go-sql-driver/mysql does not take")
			}
		case !isVariable:
			o.unknown(name, slices.Concat(mysqlSecurityOptions, mysqlDriverOptions),
				"it takes ssl-mode, ssl-ca, go-sql-driver/mysql's options and a session's variables")
		case o.values.Get(name) == "":
			o.fail(name, "has no value: write empty text as ''")
		}
	}
}

// A timedConnector bounds all of connecting. The driver's own timeout covers only the dialling, so a
// server that accepts and says nothing would hold the task until its deadline.
type timedConnector struct {
	driver.Connector
	timeout time.Duration
}

func (c timedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	bounded, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	conn, err := c.Connector.Connect(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("the server did not answer within %v: %w", c.timeout, err)
	}
	return conn, err
}
