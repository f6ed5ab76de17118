package testserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

// MailHost is a name on a [Mail] server's certificate, beside 127.0.0.1. It does not resolve.
const MailHost = "mail.example.test"

// Mail is a mailpit server. It ends with the test.
type Mail struct {
	Address string
	// CA is the file of its certificate, if it has one.
	CA string

	t   testing.TB
	api string
}

// Mailpit starts a server with no TLS and no login, unless mailpit's flags say otherwise.
func Mailpit(t testing.TB, flags ...string) Mail {
	t.Helper()
	m := Mail{Address: freeAddress(t), t: t, api: freeAddress(t)}
	start(t, append([]string{
		"mailpit", "--smtp", m.Address, "--listen", m.api, "--database", filepath.Join(t.TempDir(), "mail.db"),
		"--disable-version-check", "--smtp-disable-rdns", "--max", "0",
	}, flags...), m.Address, m.api)
	return m
}

// SecureMailpit starts a server that has a certificate, and wants [User] and [Password]. The flag
// is --smtp-require-starttls or --smtp-require-tls.
func SecureMailpit(t testing.TB, flag string) Mail {
	t.Helper()
	certificate, key := newCertificate(t)
	m := Mailpit(t, flag, "--smtp-tls-cert", certificate, "--smtp-tls-key", key,
		"--smtp-auth-file", writeFile(t, "users", []byte(User+":"+Password)))
	m.CA = certificate
	return m
}

func newCertificate(t testing.TB) (certificateFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must.Succeed(t, err)
	template := &x509.Certificate{DNSNames: []string{MailHost}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must.Succeed(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must.Succeed(t, err)
	return writeFile(t, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		writeFile(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
}

// Count gives the number of mails that have arrived.
func (m Mail) Count() int {
	var page struct{ Total int }
	must.Succeed(m.t, json.Unmarshal(m.get("messages?limit=1"), &page))
	return page.Total
}

// A Received mail is as mailpit has decoded it.
type Received struct {
	From                 Mailbox
	To, Cc, Bcc, ReplyTo []Mailbox
	Subject, Text        string
	MessageID, Username  string
	// Raw is its source, with the headers that mailpit adds.
	Raw string
}

// A Mailbox is a name and an address.
type Mailbox struct{ Name, Address string }

// Take gives the mails that have arrived, the oldest first, and deletes them.
func (m Mail) Take() (all []Received) {
	var page struct{ Messages []struct{ ID string } }
	must.Succeed(m.t, json.Unmarshal(m.get("messages?limit=1000"), &page))
	for _, summary := range slices.Backward(page.Messages) {
		mail := Received{Raw: string(m.get("message/" + summary.ID + "/raw"))}
		must.Succeed(m.t, json.Unmarshal(m.get("message/"+summary.ID), &mail))
		all = append(all, mail)
	}
	m.call(http.MethodDelete, "messages")
	return all
}

func (m Mail) get(path string) []byte { return m.call(http.MethodGet, path) }

func (m Mail) call(method, path string) []byte {
	request, err := http.NewRequestWithContext(m.t.Context(), method, "http://"+m.api+"/api/v1/"+path, nil)
	must.Succeed(m.t, err)
	response, err := http.DefaultClient.Do(request)
	must.Succeed(m.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must.Succeed(m.t, err)
	return body
}

// ClosingMail starts an SMTP server within the test, and gives its address. After each mail, for
// which it calls accepted, it sends the farewell unasked and hangs up.
func ClosingMail(t testing.TB, farewell string, accepted func()) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must.Succeed(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go takeOneMail(textproto.NewConn(conn), farewell, accepted)
		}
	}()
	return listener.Addr().String()
}

func takeOneMail(conn *textproto.Conn, farewell string, accepted func()) {
	defer conn.Close()
	_ = conn.PrintfLine("220 ready")
	for {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		if line == "DATA" {
			break
		}
		_ = conn.PrintfLine("250 ok")
	}
	_ = conn.PrintfLine("354 go on")
	if _, err := conn.ReadDotBytes(); err == nil {
		accepted()
		_ = conn.PrintfLine("250 queued\r\n%s", farewell)
	}
}
