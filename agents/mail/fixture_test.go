package mail_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"testing"

	"github.com/loc-host/loc-host/agents/mail"
	"github.com/loc-host/loc-host/agents/mail/smtp"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/testlogic"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// A fixture is logic whose client smtp reaches mailpit through a proxy. In it, letter() gives a complete mail.
type fixture struct {
	testlogic.Logic
	testserver.Mail
	proxy  *testserver.Proxy
	sender *smtp.Sender
}

func newFixture(t testing.TB, server testserver.Mail) *fixture {
	f := &fixture{Logic: testlogic.Logic{TB: t, Secrets: []string{"s3cret"}}, Mail: server, proxy: testserver.NewProxy(t, server.Address)}
	f.Prelude = `const smtp = await sdk.MailAgent.acquire("post"), letter = () => new sdk.Mail.Mail()` +
		`.setSender("shop@example.com").setReceivers("to@example.com").setSubject("Hello").setBody("The end");`
	f.connect(smtp.Config{})
	return f
}

func plain(t *testing.T, flags ...string) *fixture {
	t.Parallel()
	return newFixture(t, testserver.Mailpit(t, flags...))
}

// connect starts again with a new sender, by default for the proxy.
func (f *fixture) connect(config smtp.Config) {
	if config.Address == "" {
		config.Address = f.proxy.Address
	}
	sender := smtp.New(config)
	f.Cleanup(func() { f.Check(sender.Close()) })
	f.sender, f.Agent = sender, mail.New(agent.Opened(map[string]mail.Sender{"post": sender}))
}

// remote gives settings in which the proxy goes by a name that is not loopback's.
func (f *fixture) remote(host string) smtp.Config {
	config := smtp.Config{Address: host + ":587", TLS: &tls.Config{RootCAs: x509.NewCertPool()}}
	config.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, f.proxy.Address)
	}
	if f.CA != "" {
		certificate, err := os.ReadFile(f.CA)
		f.Check(err)
		config.TLS.RootCAs.AppendCertsFromPEM(certificate)
		config.User, config.Password = testserver.User, testserver.Password
	}
	return config
}

func (f *fixture) sends(mail string) {
	f.Helper()
	f.Gives("return typeof await smtp.send("+mail+")", `"undefined"`)
}

// fails checks an error of send, which must have an agent's fields.
func (f *fixture) fails(mail string, texts ...string) {
	f.Helper()
	f.Fails("smtp.send("+mail+")", append(texts, `"agent":"mail"`, `"connection":"post"`, `"operation":"send"`)...)
}

// arrived checks how many mails have arrived since it was last called, and gives them.
func (f *fixture) arrived(want int) []testserver.Received {
	f.Helper()
	all := f.Take()
	if len(all) != want {
		f.Fatalf("%d mails arrived, want %d", len(all), want)
	}
	return all
}

func code(name string) string { return `"code":"` + name + `"` }
