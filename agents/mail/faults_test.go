package mail_test

import (
	"encoding/base64"
	"net"
	"net/textproto"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/loc-host/loc-host/agents/mail/smtp"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

func TestConnectionsArePooledAndReopened(t *testing.T) {
	f := plain(t)
	for range 3 {
		f.sends(`letter()`)
	}
	if n := f.proxy.Accepted(); n != 1 {
		t.Errorf("three tasks made %d connections", n)
	}
	f.Gives(`await Promise.all(Array.from({ length: 20 }, () => smtp.send(letter())))`, `null`)
	if n := f.proxy.Accepted(); n > 4 {
		t.Errorf("%d connections, with a pool of 4", n)
	}
	f.proxy.Cut()
	f.sends(`letter()`)
	f.arrived(24)
}

func TestMailIsNeverSentTwice(t *testing.T) {
	f := plain(t)
	for _, command := range []string{"MAIL FROM", "RCPT TO", "DATA"} {
		f.proxy.CutAt(testserver.After, command)
		f.sends(`letter()`)
		f.arrived(1)
	}
	for moment, arrivals := range map[testserver.Moment]int{testserver.Before: 0, testserver.After: 1} {
		f.proxy.CutAt(moment, "The end")
		f.fails(`letter()`, code("ECONNRESET"), `"inDoubt":true`, "may or may not have been sent")
		f.arrived(arrivals)
	}
	f.proxy.CutAt(testserver.Before, "DATA")
	f.proxy.CutAt(testserver.Before, "DATA")
	f.Gives(`return smtp.send(letter()).catch((e) => [e.code, "inDoubt" in e, e.message.endsWith("the mail was not sent")])`, `["ECONNRESET",false,true]`)
	if f.arrived(0); f.proxy.Pending() != 0 {
		t.Error("a cut was never made")
	}
}

func TestServerIsDownOrSlow(t *testing.T) {
	f := plain(t)
	f.proxy.SetDown(true)
	f.fails(`letter()`, code("ECONNRESET"), "connecting to "+f.proxy.Address)
	f.proxy.SetDown(false)
	f.sends(`letter()`)

	f.proxy.StallAfter(0)
	f.Timeout = 500 * time.Millisecond
	f.fails(`letter()`, "Timeout")
	f.Timeout = 0
	f.connect(smtp.Config{Timeout: 50 * time.Millisecond})
	f.fails(`letter()`, code("ETIMEDOUT"), "no answer within 50ms")
	f.connect(smtp.Config{Address: "127.0.0.1:0"}) // Nothing can listen there.
	f.fails(`letter()`, code("ECONNREFUSED"))
	f.arrived(1)
}

// scripted starts a server for what mailpit will not do. It offers AUTH PLAIN and nothing else, and
// answers each other line as the function says.
func scripted(t *testing.T, answer func(line string) string) *fixture {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go converse(textproto.NewConn(conn), answer)
		}
	}()
	return newFixture(t, testserver.Mail{Address: listener.Addr().String()})
}

func converse(conn *textproto.Conn, answer func(string) string) {
	defer conn.Close()
	for reply := "220 ready"; conn.PrintfLine("%s", reply) == nil && !strings.HasPrefix(reply, "421"); {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		if reply = "250-hello\r\n250 AUTH PLAIN"; !strings.HasPrefix(line, "EHLO") {
			reply = answer(line)
		}
	}
}

func TestServerThatQuotesThePassword(t *testing.T) {
	f := scripted(t, func(line string) string { return "500 what is " + line })
	f.connect(smtp.Config{User: "app", Password: "s3cret"})
	f.Secrets = append(f.Secrets, base64.StdEncoding.EncodeToString([]byte("\x00app\x00s3cret")))
	f.fails(`letter()`, code("500"), "what is AUTH PLAIN …")
}

func TestServerThatIsClosingOrTakesOnlyASCII(t *testing.T) {
	f := scripted(t, func(string) string { return "421 idle for too long" })
	f.fails(`letter()`, "idle for too long", "the mail was not sent")
	if n := f.proxy.Accepted(); n != 2 {
		t.Errorf("it was tried on %d connections, want 2", n)
	}
	f.fails(`letter().setCC("jürgen@example.com")`, "only ASCII", "jürgen@example.com")
}

// impatient starts a server that says farewell and hangs up after each mail, as others do once a
// connection has been idle for long. It counts the mails that it has accepted.
func impatient(t *testing.T, farewell string) (*fixture, *atomic.Int64) {
	var mails atomic.Int64
	address := testserver.ClosingMail(t, farewell, func() { mails.Add(1) })
	return newFixture(t, testserver.Mail{Address: address}), &mails
}

func TestServerThatClosesAnIdleConnection(t *testing.T) {
	for _, farewell := range []string{"451 4.4.2 Timeout waiting for data from client.", "421 too long", "554 timeout", "221 bye"} {
		f, mails := impatient(t, farewell)
		for range 3 {
			f.sends(`letter()`)
		}
		if mails.Load() != 3 {
			t.Errorf("after %q, %d mails arrived, want 3", farewell, mails.Load())
		}
	}
}

func TestARefusalKeepsItsCode(t *testing.T) {
	var sound atomic.Bool
	f := scripted(t, func(line string) string {
		if line == "RSET" && sound.Load() {
			return "250 ok"
		} else if line == "RSET" {
			return "421 closing"
		}
		return "451 try later"
	})
	f.fails(`letter()`, code("451"), "try later", "the mail was not sent")
	sound.Store(true)
	before := f.proxy.Accepted()
	f.fails(`letter()`, code("451"), "try later", "the mail was not sent")
	if n := f.proxy.Accepted() - before; n != 1 {
		t.Errorf("a refusal on a sound connection was tried on %d", n)
	}
}
