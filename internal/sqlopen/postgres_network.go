package sqlopen

import (
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// postgresNetworkOptions are libpq's options for reaching a server that pgx lacks.
var postgresNetworkOptions = []string{
	"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout",
	"hostaddr", "load_balance_hosts", "ssl_min_protocol_version", "ssl_max_protocol_version",
}

var tlsVersions = map[string]uint16{
	"TLSv1": tls.VersionTLS10, "TLSv1.1": tls.VersionTLS11, "TLSv1.2": tls.VersionTLS12, "TLSv1.3": tls.VersionTLS13,
}

// A postgresNetwork is what the postgresNetworkOptions say.
type postgresNetwork struct {
	dialer net.Dialer
	// addresses, if there are any, are those of the hosts, in the same order.
	addresses      []string
	randomOrder    bool
	minTLS, maxTLS uint16
}

func readPostgresNetwork(o *options) *postgresNetwork {
	n := &postgresNetwork{}
	n.dialer.KeepAliveConfig = net.KeepAliveConfig{
		Enable:   o.choice("keepalives", "0", "1") != "0",
		Idle:     time.Duration(o.count("keepalives_idle")) * time.Second,
		Interval: time.Duration(o.count("keepalives_interval")) * time.Second,
		Count:    o.count("keepalives_count"),
	}
	if !n.dialer.KeepAliveConfig.Enable {
		n.dialer.KeepAlive = -1
	}
	setUserTimeout(&n.dialer, o.count("tcp_user_timeout"))

	if o.values.Has("hostaddr") {
		n.addresses = strings.Split(o.take("hostaddr"), ",")
	}
	for _, address := range n.addresses {
		if net.ParseIP(address) == nil {
			o.fail("hostaddr", "must be an IP address")
		}
	}
	n.randomOrder = o.choice("load_balance_hosts", "disable", "random") == "random"

	versions := slices.Sorted(maps.Keys(tlsVersions))
	n.minTLS = tlsVersions[o.choice("ssl_min_protocol_version", versions...)]
	n.maxTLS = tlsVersions[o.choice("ssl_max_protocol_version", versions...)]
	if n.maxTLS != 0 && n.maxTLS < n.minTLS {
		o.fail("ssl_max_protocol_version", "is below ssl_min_protocol_version")
	}
	return n
}

func (n *postgresNetwork) apply(config *pgconn.Config) error {
	n.dialer.Timeout = config.ConnectTimeout
	config.DialFunc = n.dialer.DialContext

	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	var hosts []string
	for _, try := range append([]*pgconn.FallbackConfig{first}, config.Fallbacks...) {
		hosts = append(hosts, try.Host)
		if try.TLSConfig != nil {
			try.TLSConfig.MinVersion = n.minTLS
			try.TLSConfig.MaxVersion = n.maxTLS
		}
	}
	if n.addresses == nil {
		return nil
	}
	// A host is there twice if it is tried with and without TLS.
	hosts = slices.Compact(hosts)
	if len(hosts) != len(n.addresses) {
		return errors.New("the URL's option hostaddr must have one address for each host")
	}
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) {
		return []string{n.addresses[slices.Index(hosts, host)]}, nil
	}
	return nil
}
