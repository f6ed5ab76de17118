package filesuite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

func openSSH(t *testing.T, options testserver.OpenSSHOptions) *fixture {
	return fixtureOn(t, onOpenSSH, testserver.OpenSSH(t, options), true)
}

// trusting starts again with these options for the host key, as a new run of the command would.
func (f *fixture) trusting(options string) {
	f.open(f.sftpURL("root", f.keyFile(f.server.UserKey))+"&"+options, "")
}

// connectsIn checks how many connections the test makes.
func (f *fixture) connectsIn(want int, test func()) {
	f.Helper()
	before := f.proxy.Accepted()
	test()
	if got := f.proxy.Accepted() - before; got != want {
		f.Errorf("%d connections were made, want %d", got, want)
	}
}

func TestEachTypeOfHostKeyTakesOneConnection(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	f := openSSH(t, testserver.OpenSSHOptions{RSA: true})
	lists := func() { f.Gives(`return fs.list("")`, `[]`) }
	for place, key := range f.server.HostKeys {
		known := filepath.Join(t.TempDir(), "known_hosts")
		f.Check(os.WriteFile(known, []byte(knownhosts.Line([]string{f.server.Address}, key)), 0o600))
		f.trusting("knownHosts=" + known)
		f.connectsIn(1, lists)

		f.trusting(hostKey(key))
		f.connectsIn(1, lists)

		// A bare fingerprint does not tell the type, so the first run has to find it.
		f.trusting("hostKey=" + ssh.FingerprintSHA256(key))
		f.connectsIn(place+1, lists)
		f.trusting("hostKey=" + ssh.FingerprintSHA256(key))
		f.connectsIn(1, lists)
	}
}

func TestAnUntrustedServerIsNotPestered(t *testing.T) {
	t.Parallel()
	f := openSSH(t, testserver.OpenSSHOptions{})
	refused := func() {
		f.fails("list", `""`, code("HOST_KEY_UNTRUSTED"), ssh.FingerprintSHA256(f.server.HostKeys[0]))
	}
	other := "SHA256:" + strings.Repeat("A", 43)
	for _, options := range []string{"", "hostKey=ssh-ed25519:" + other, "hostKey=ssh-rsa:" + other} {
		f.trusting(options)
		f.connectsIn(1, refused)
	}
	f.trusting("hostKey=" + other)
	refused()
	f.connectsIn(1, refused)
}

func TestAHostCertificateTakesOneConnection(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	authority, err := ssh.NewSignerFromSigner(newKey(t))
	must.Succeed(t, err)
	f := openSSH(t, testserver.OpenSSHOptions{Authority: authority})
	line := "@cert-authority " + knownhosts.Line([]string{f.server.Address}, authority.PublicKey())
	f.Check(os.WriteFile(filepath.Join(dir, "known_hosts"), []byte("# ours\n"+line), 0o600))
	f.trusting("knownHosts=" + filepath.Join(dir, "known_hosts"))
	f.connectsIn(1, func() { f.Gives(`return fs.list("")`, `[]`) })
}

func TestServersWithOneKeyExchange(t *testing.T) {
	t.Parallel()
	for _, name := range []string{ssh.KeyExchangeDHGEXSHA256, ssh.KeyExchangeDH16SHA512, ssh.InsecureKeyExchangeDH14SHA1} {
		f := openSSH(t, testserver.OpenSSHOptions{Config: []string{"KexAlgorithms " + name}})
		f.Gives(`return fs.list("")`, `[]`)
	}
}

func TestAnAccountThatMayOnlyWrite(t *testing.T) {
	t.Parallel()
	f := openSSH(t, testserver.OpenSSHOptions{Denied: "rename,posix-rename,remove"})
	f.fails("simplePut", `"file", "x"`, code("EACCES"), "write=direct", "nothing was written")
	f.holds()

	f.trusting(hostKey(f.server.HostKeys[0]) + "&write=direct")
	f.Gives(`await fs.simplePut("a/file", "longer", { ensureDir: true }); await fs.simplePut("a/file", "new"); return text("a/file")`, `"new"`)
	f.fails("delete", `"a/file"`, code("EACCES"))
	f.holds("a/file")
}

func TestADirectWriteThatFailsLeavesNoData(t *testing.T) {
	t.Parallel()
	f := openSSH(t, testserver.OpenSSHOptions{Denied: "write"})
	f.trusting(hostKey(f.server.HostKeys[0]) + "&write=direct")
	f.fails("simplePut", `"file", "x"`, code("EACCES"))
	f.holds()
}

func TestADirectWriteThatIsCutIsNotRepeated(t *testing.T) {
	t.Parallel()
	f := openSSH(t, testserver.OpenSSHOptions{})
	f.trusting(hostKey(f.server.HostKeys[0]) + "&write=direct")
	f.proxy.CutAfter(300_000)
	f.connectsIn(1, func() { f.fails("simplePut", `"file", "x".repeat(1e6)`, code("ECONNRESET"), `"inDoubt":true`) })
}

// This server denies a write only at its end, when the partial file is there.
func TestPartialFilesThatCannotBeDeletedDoNotPileUp(t *testing.T) {
	t.Parallel()
	f := openSSH(t, testserver.OpenSSHOptions{Denied: "fsync,remove,close"})
	f.fails("simplePut", `"file", "new"`, code("EACCES"), ".part is left")
	f.fails("simplePut", `"file", "new"`, code("EACCES"), "write=direct", "an earlier write left")
	drafts, _ := filepath.Glob(filepath.Join(f.root, "*.part"))
	if len(drafts) != 1 {
		t.Fatalf("the partial files are %q", drafts)
	}
	if data, err := os.ReadFile(drafts[0]); err != nil || len(data) > 0 {
		t.Errorf("the partial file has %q, %v", data, err)
	}

	// Once the server's owner has removed it, writing is tried again.
	f.Check(os.Remove(drafts[0]))
	f.fails("simplePut", `"file", "new"`, ".part is left")
}
