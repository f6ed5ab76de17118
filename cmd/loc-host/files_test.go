//go:build linux

package main

import (
	"encoding/pem"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// login is the start of a URL for any of the test servers.
var login = url.UserPassword(testserver.User, testserver.Password).String() + "@"

func exampleSite(t *testing.T, name string) *site {
	s := newSite(t, nil)
	must.Succeed(t, os.CopyFS(s.dir, os.DirFS(filepath.Join(repository, "examples", name))))
	return s
}

// runWith runs the site's process with one connection replaced. Nothing that it prints may have the password.
func (s *site) runWith(connection string, code int, want string, args ...string) {
	s.t.Helper()
	if got := s.want(s.run(append([]string{"run", ".", "--connect", connection}, args...)...), code, want); strings.Contains(got.body, "s3cret") {
		s.t.Errorf("the output has the password:\n%s", got.body)
	}
}

const totals = `{"taipei.csv":250,"zürich.csv":530}`

func TestFilesExampleOnS3(t *testing.T) {
	s, server := exampleSite(t, "files"), testserver.S3(t)
	must.Succeed(t, os.CopyFS(filepath.Join(server.Dir, "my shop/inbox"), os.DirFS(filepath.Join(s.dir, "inbox"))))
	s.runWith("drop=s3://"+login+"bucket/my%20shop/?endpoint=http://"+server.Address, 0, totals)
	if written, err := os.ReadFile(filepath.Join(server.Dir, "my shop/out/totals.json")); string(written) != totals {
		t.Errorf("the bucket has %s, %v", written, err)
	}
	s.runWith("drop=s3://bucket?anonymous=true&region=eu-west-1&endpoint=http://"+server.Address, 1, `list "inbox"`)
}

func TestFilesExampleOnSFTP(t *testing.T) {
	s, server := exampleSite(t, "files"), testserver.SFTP(t)
	must.Succeed(t, os.CopyFS(filepath.Join(server.Dir, "shop/inbox"), os.DirFS(filepath.Join(s.dir, "inbox"))))
	plain, err := ssh.MarshalPrivateKey(server.UserKey, "")
	must.Succeed(t, err)
	locked, err := ssh.MarshalPrivateKeyWithPassphrase(server.UserKey, "", []byte("s3cret phrase"))
	must.Succeed(t, err)
	s.write("plain.key", "\ufeff"+strings.ReplaceAll(string(pem.EncodeToMemory(plain)), "\n", "\r\n"))
	s.write("locked.key", string(pem.EncodeToMemory(locked)))
	s.write("known", knownhosts.Line([]string{server.Address}, server.HostKeys[1])+"\r\n")
	s.write("empty", "")

	fingerprint := ssh.FingerprintSHA256(server.HostKeys[0])
	other := "SHA256:" + strings.Repeat("A", 43)
	shop := server.Address + "/shop"
	for _, url := range []string{
		login + shop + "?hostKey=" + other + "&hostKey=" + fingerprint,
		"app@" + server.Address + "/~/shop?key=plain.key&knownHosts=known",
		"app:s3cret%20phrase@" + shop + "?key=locked.key&knownHosts=known",
	} {
		s.runWith("drop=sftp://"+url, 0, totals)
	}
	for url, want := range map[string]string{
		login + shop:                        fingerprint + ") is not trusted: if its owner confirms",
		login + shop + "?hostKey=" + other:  "the key has changed",
		login + shop + "?knownHosts=empty":  "empty has no line for [127.0.0.1]",
		login + shop + "s?knownHosts=known": `root "/shops" cannot be opened`,
		"app@" + shop + "?key=locked.key":   "has a passphrase",
		"app@" + shop + "?key=known":        "must be a private key",
	} {
		s.runWith("drop=sftp://"+url, 1, want)
	}
}

func TestSFTPServerThatAsksForThePassword(t *testing.T) {
	s, server := exampleSite(t, "files"), testserver.SFTPWithLinks(t)
	must.Succeed(t, os.CopyFS(filepath.Join(server.Dir, "inbox"), os.DirFS(filepath.Join(s.dir, "inbox"))))
	s.runWith("drop=sftp://"+login+server.Address+"?hostKey="+ssh.FingerprintSHA256(server.HostKeys[0]), 0, totals)
}

func TestFilesExampleOnAStrictOpenSSH(t *testing.T) {
	s := exampleSite(t, "files")
	server := testserver.OpenSSH(t, testserver.OpenSSHOptions{
		Config: []string{"KexAlgorithms " + ssh.KeyExchangeDHGEXSHA256}, Denied: "rename,posix-rename,remove",
	})
	must.Succeed(t, os.CopyFS(filepath.Join(server.Dir, "inbox"), os.DirFS(filepath.Join(s.dir, "inbox"))))
	server.Share(t, server.Dir)
	key, err := ssh.MarshalPrivateKey(server.UserKey, "")
	must.Succeed(t, err)
	s.write("user.key", string(pem.EncodeToMemory(key)))

	ecdsa := server.HostKeys[1]
	drop := "drop=sftp://app@" + server.Address + "?key=user.key&hostKey=" + ecdsa.Type() + ":" + ssh.FingerprintSHA256(ecdsa)
	s.runWith(drop, 1, "add write=direct")
	s.runWith(drop+"&write=direct", 0, totals)
	if written, _ := filepath.Glob(filepath.Join(server.Dir, "out/*")); len(written) != 1 || filepath.Base(written[0]) != "totals.json" {
		t.Errorf("the server has %q", written)
	}
}

func TestMailServerThatClosesAnIdleConnection(t *testing.T) {
	var mails atomic.Int64
	server := testserver.ClosingMail(t, "451 4.4.2 Timeout waiting for data from client.", func() { mails.Add(1) })
	s := newSite(t, map[string]string{"1.js": `import { Mail, MailAgent, ResultAgent } from "@fstnetwork/loc-logic-sdk";
export async function run() {
  const post = await MailAgent.acquire("post");
  const mail = new Mail.Mail().setSender("a@example.com").setReceivers("b@example.com").setSubject("Hello").setBody("Hello");
  await post.send(mail);
  await post.send(mail);
  ResultAgent.finalize("sent");
}`})
	s.runWith("post=smtp://"+server, 0, `"sent"`)
	if mails.Load() != 2 {
		t.Errorf("%d mails arrived, want 2", mails.Load())
	}
}

func TestMailExample(t *testing.T) {
	s := exampleSite(t, "mail")
	plain := testserver.Mailpit(t)
	upgrading, secure := testserver.SecureMailpit(t, "--smtp-require-starttls"), testserver.SecureMailpit(t, "--smtp-require-tls")
	data := []string{"--data", `{"name": "Zoë", "email": "zoe@example.com"}`}
	s.runWith("post=smtp://"+plain.Address+"?tls=required", 1, "does not offer STARTTLS", data...)
	s.runWith("post=smtp://"+plain.Address+":465", 1, "write smtps://", data...) // Not a valid host, so never dialled.
	s.runWith("post=smtps://"+login+secure.Address, 1, "certificate", data...)
	for url, server := range map[string]testserver.Mail{
		"smtp://" + plain.Address + "?hello=shop.example":             plain,
		"smtp://" + login + upgrading.Address + "?ca=" + upgrading.CA: upgrading,
		"smtps://" + login + secure.Address + "?ca=" + secure.CA:      secure,
	} {
		s.runWith("post="+url, 0, `{"sent":"zoe@example.com"}`, data...)
		if all := server.Take(); len(all) != 1 || fmt.Sprint(all[0].To, all[0].Subject) != "[{Zoë zoe@example.com}]Welcome, Zoë" {
			t.Errorf("%s got %+v", url, all)
		}
	}
}
