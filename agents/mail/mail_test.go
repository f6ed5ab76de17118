package mail_test

import (
	"fmt"
	"mime"
	netmail "net/mail"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/loc-host/loc-host/agents/mail"
	"github.com/loc-host/loc-host/agents/mail/smtp"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

func TestMailArrivesIntact(t *testing.T) {
	f := plain(t)
	f.sends(`new sdk.Mail.Mail().setSender("shop@example.com", "Café 商店").setReplyTo("help@example.com", "Help, \"Desk\"")
		.setReceivers("a@example.com", "Øne").setReceivers("b+tag@bücher.example").setCC("c@example.com", null)
		.setBCC("hidden@example.com", "Hidden").setBCC("a@example.com")
		.setSubject("訂單 7 ist fertig 🎉").setBody("Grüße\n.\n.dot\r\nFrom here = " + "x".repeat(2000))`)
	m := f.arrived(1)[0]
	got := fmt.Sprint(m.From, m.ReplyTo, m.To, m.Cc, m.Bcc, m.Subject, "|", strings.TrimSpace(m.Text))
	want := `{Café 商店 shop@example.com} [{Help, "Desk" help@example.com}] [{Øne a@example.com} { b+tag@xn--bcher-kva.example}] ` +
		"[{ c@example.com}] [{ hidden@example.com}]訂單 7 ist fertig 🎉|Grüße\r\n.\r\n.dot\r\nFrom here = " + strings.Repeat("x", 2000)
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	// What is before its own Received header is mailpit's note of the envelope.
	if _, sent, _ := strings.Cut(m.Raw, "Received:"); strings.Contains(sent, "idden") || !strings.HasSuffix(m.MessageID, "@example.com") {
		t.Errorf("the mail tells too much:\n%s", m.Raw)
	}
}

func TestAnySubjectAndNameArriveIntact(t *testing.T) {
	f := plain(t)
	parts := []string{"a", " ", "  ", "\t", "é", "🎉", `"`, `\`, ",", "<", "(", ":", "_", "=?utf-8?q?x?=", strings.Repeat("w", 75), strings.Repeat("l", 1000)}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 6), func(parts []string) string { return strings.Join(parts, "") })
	testenv.Check(t, func(t *rapid.T) {
		to := mail.Address{Address: "to@example.com", Name: fmt.Sprintf("n%.85sn", text.Draw(t, "name"))}
		sent := mail.Message{Sender: to, Receivers: []mail.Address{to}, Subject: text.Draw(t, "subject") + "s", Body: "body"}
		f.Check(f.sender.Send(f.Context(), sent))
		raw := f.arrived(1)[0].Raw
		got, err := netmail.ReadMessage(strings.NewReader(raw))
		f.Check(err)
		subject, _ := new(mime.WordDecoder).DecodeHeader(got.Header.Get("Subject"))
		receivers, err := got.Header.AddressList("To")
		if err != nil || subject != sent.Subject || receivers[0].Name != to.Name {
			t.Fatalf("got %q for %q, %v:\n%s", subject, receivers, err, raw)
		}
		for line := range strings.Lines(raw) {
			if len(line) > 1000 {
				t.Fatalf("a line is too long for SMTP:\n%s", raw)
			}
		}
	})
}

func TestANameThatLooksEncoded(t *testing.T) {
	f := plain(t)
	f.sends(`letter().setCC("c@example.com", "=?UTF-8?q?x?=")`)
	// Mail programs decode such a word even between quotes.
	if raw := f.arrived(1)[0].Raw; strings.Contains(raw, "?q?x?=") {
		t.Errorf("the name is not encoded:\n%s", raw)
	}
}

func TestBadMail(t *testing.T) {
	f := plain(t)
	for mail, want := range map[string]string{
		`new sdk.Mail.Mail()`:                                      "client.send: mail has no sender",
		`new sdk.Mail.Mail().setSender("a@example.com")`:           "no receiver",
		`letter().setSubject(" ")`:                                 "no subject",
		`letter().setBody("")`:                                     "no body",
		`letter().setSubject("Hi\r\nBcc: more@example.com")`:       "mail.subject has a line break",
		`letter().setCC("a@example.com", "A\nBcc: b@example.com")`: "mail.cc[0].name has a line break",
		`letter().setBCC("a@example.com>\r\nDATA")`:                "mail.bcc[0] must be one bare address",
		`letter().setReceivers("a@example.com, b@example.com")`:    "mail.receivers[1] must be one bare address",
		`letter().setSender("Shop <shop@example.com>")`:            "mail.sender must be one bare address",
		`letter().setReplyTo("", "Help")`:                          "mail.replyTo must be one bare address",
		`letter().setCC("a@example.com", "n".repeat(351))`:         "may have 350",
		`{ to: "a@example.com" }`:                                  "new Mail.Mail()",
	} {
		f.fails(mail, "TypeError", want)
	}
	f.Fails(`letter().setReceivers(["a@example.com"])`, "TypeError", "Mail.setReceivers: address must be a string, not an array")
	f.Fails(`letter().setBody(Promise.resolve(""))`, "missing await?")
	f.Fails(`sdk.MailAgent.acquire("pots")`, `there is "post"`)
	if f.proxy.Accepted() != 0 {
		t.Error("a bad mail reached the server")
	}
}

func TestOneRefusedRecipientStopsTheMail(t *testing.T) {
	f := plain(t, "--smtp-allowed-recipients", `@example\.com$`)
	f.fails(`letter().setCC("a@example.org").setBCC("ok@example.com").setBCC("b@example.org")`, code("550"),
		"refused 2 of 4 recipients, so the mail was sent to nobody", `"refused":[{"address":"a@example.org","code":"550"`, "b@example.org")
	f.sends(`letter()`)
	if m := f.arrived(1)[0]; len(m.Bcc) != 0 || f.proxy.Accepted() != 1 {
		t.Errorf("the next mail also went to %v, over %d connections", m.Bcc, f.proxy.Accepted())
	}
}

func TestMailThatIsTooBigForTheServer(t *testing.T) {
	f := plain(t, "--max-message-size", "1")
	f.fails(`letter().setBody("x".repeat(11e5))`, code("552"), "the mail was not sent")
	f.sends(`letter()`)
	f.arrived(1)
}

func TestTLSIsRequiredBeyondLoopback(t *testing.T) {
	f := plain(t)
	config := f.remote(testserver.MailHost)
	f.connect(config)
	f.fails(`letter()`, code("TLS_REQUIRED"))
	config.Security = smtp.Plain
	f.connect(config)
	f.sends(`letter()`)
	f.arrived(1)
}

func TestTLSAndLogin(t *testing.T) {
	for flag, security := range map[string]smtp.Security{"--smtp-require-starttls": smtp.Automatic, "--smtp-require-tls": smtp.TLS} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, testserver.SecureMailpit(t, flag))
			with := func(change func(*smtp.Config)) {
				config := f.remote(testserver.MailHost)
				config.Security = security
				change(&config)
				f.connect(config)
			}
			with(func(c *smtp.Config) { c.Password = "wrong s3cret" })
			f.fails(`letter()`, code("535"), "refused the user or password")
			with(func(c *smtp.Config) { c.Address = "other.example.test:587" })
			f.fails(`letter()`, code("CERT_UNTRUSTED"))
			with(func(c *smtp.Config) { c.User = "" })
			f.fails(`letter()`, code("530"), "refused the sender")
			with(func(*smtp.Config) {})
			f.sends(`letter()`)
			if user := f.arrived(1)[0].Username; user != testserver.User {
				t.Errorf("the mail came from the user %q", user)
			}
		})
	}
}

// BenchmarkMail times whole tasks, each of which acquires a client and sends.
func BenchmarkMail(b *testing.B) {
	f := newFixture(b, testserver.Mailpit(b))
	f.connect(smtp.Config{Address: f.Address})
	for _, c := range []struct{ name, body string }{
		{"short", `await smtp.send(letter())`},
		{"100KB", `await smtp.send(letter().setBody("some text\n".repeat(1e4)))`},
		{"1MB", `await smtp.send(letter().setBody("some text\n".repeat(1e5)))`},
		{"50-at-once", `await Promise.all(Array.from({ length: 50 }, () => smtp.send(letter())))`},
	} {
		b.Run(c.name, func(b *testing.B) { f.Bench(b, c.body) })
	}
}
