package files_test

import (
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/crypto/ssh"

	"github.com/loc-host/loc-host/agents/files"
	"github.com/loc-host/loc-host/agents/files/folder"
	"github.com/loc-host/loc-host/agents/files/s3"
	"github.com/loc-host/loc-host/agents/files/sftp"
	"github.com/loc-host/loc-host/engine/agent"
	"github.com/loc-host/loc-host/internal/testkit/testlogic"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// The back ends. The two for SFTP differ in their servers.
const (
	inFolder    = "folder"
	onS3        = "s3"
	onSFTP      = "sftp"
	onSFTPLinks = "sftp-with-links"
)

var (
	everywhere      = []string{inFolder, onS3, onSFTP, onSFTPLinks}
	withDirectories = []string{inFolder, onSFTP, onSFTPLinks}
	withLinks       = []string{inFolder, onSFTPLinks}
	withServers     = []string{onS3, onSFTP, onSFTPLinks}
)

// A fixture is logic whose client fs has the directory "root" of a back end. Beside that lies the
// file "outside.txt", which no test may reach.
type fixture struct {
	testlogic.Logic
	name   string
	server testserver.Files
	proxy  *testserver.Proxy
	store  files.Store
	// root is the root's folder on the disk.
	root string
}

// on runs a test on each of the back ends.
func on(t *testing.T, names []string, test func(*fixture)) {
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFixture(t, name, true))
		})
	}
}

func newFixture(t testing.TB, name string, proxied bool) *fixture {
	f := &fixture{name: name, Logic: testlogic.Logic{TB: t, Secrets: []string{"s3cret", "of the outside"}}}
	f.Prelude = `const fs = await sdk.FileStorageAgent.acquire("store"), text = async (path) => new TextDecoder().decode(await fs.simpleGet(path));`
	f.server = map[string]func(testing.TB) testserver.Files{
		inFolder: func(t testing.TB) testserver.Files { return testserver.Files{Dir: t.TempDir()} },
		onS3:     testserver.S3, onSFTP: testserver.SFTP, onSFTPLinks: testserver.SFTPWithLinks,
	}[name](t)
	if proxied && name != inFolder {
		f.proxy = testserver.NewProxy(t, f.server.Address)
		f.server.Address = f.proxy.Address
	}
	f.root = filepath.Join(f.server.Dir, "root")
	f.Check(os.Mkdir(f.root, 0o700))
	f.write("../outside.txt", "of the outside")
	f.connect("root", testserver.Password)
	return f
}

// connect starts again with a new store.
func (f *fixture) connect(root, password string) {
	switch f.name {
	case inFolder:
		f.use(folder.New(filepath.Join(f.server.Dir, root)))
	case onS3:
		f.use(s3.New(f.s3Client(password), testserver.Bucket, root))
	default:
		config := f.sftpConfig(password)
		config.Root = path.Join(f.server.Home, root)
		f.useSFTP(config)
	}
}

func (f *fixture) use(store files.Store) {
	f.store, f.Agent = store, files.New(agent.Opened(map[string]files.Store{"store": store}))
}

func (f *fixture) s3Client(password string) *minio.Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 16}
	f.Cleanup(transport.CloseIdleConnections)
	client, err := minio.New(f.server.Address, &minio.Options{
		Creds: credentials.NewStaticV4(testserver.User, password, ""), Region: "us-east-1", MaxRetries: 2, Transport: transport,
	})
	f.Check(err)
	return client
}

func (f *fixture) sftpConfig(password string) sftp.Config {
	answer := func(_, _ string, _ []string, _ []bool) ([]string, error) { return []string{password}, nil }
	return sftp.Config{Address: f.server.Address, Root: "root", SSH: ssh.ClientConfig{
		User: testserver.User, HostKeyCallback: ssh.FixedHostKey(f.server.HostKeys[0]),
		Auth: []ssh.AuthMethod{ssh.Password(password), ssh.KeyboardInteractive(answer)},
	}}
}

func (f *fixture) useSFTP(config sftp.Config) {
	store := sftp.New(config)
	f.Cleanup(func() { f.Check(store.Close()) })
	f.use(store)
}

// write makes a file behind the store's back.
func (f *fixture) write(name, text string) {
	name = filepath.Join(f.root, name)
	f.Check(os.MkdirAll(filepath.Dir(name), 0o700))
	f.Check(os.WriteFile(name, []byte(text), 0o600))
}

func (f *fixture) link(name, target string) { f.Check(os.Symlink(target, filepath.Join(f.root, name))) }

// holds checks all that is on the server's disk and is no directory, and that "outside.txt" is as it was.
func (f *fixture) holds(want ...string) {
	f.Helper()
	var got []string
	f.Check(filepath.WalkDir(f.server.Dir, func(name string, entry fs.DirEntry, err error) error {
		if name, _ = filepath.Rel(f.root, name); err == nil && !entry.IsDir() {
			got = append(got, name)
		}
		return err
	}))
	outside, _ := os.ReadFile(filepath.Join(f.server.Dir, "outside.txt"))
	if !slices.Equal(got, append([]string{"../outside.txt"}, want...)) || string(outside) != "of the outside" {
		f.Errorf("the disk has %q, want %q; outside.txt has %q", got, want, outside)
	}
}

// fails checks an error of the client's, which must have an agent's fields.
func (f *fixture) fails(method, args string, texts ...string) {
	f.Helper()
	f.Fails("fs."+method+"("+args+")", append(texts, `"agent":"fileStorage"`, `"connection":"store"`, `"operation":"`+method+`"`)...)
}

func code(name string) string { return `"code":"` + name + `"` }
