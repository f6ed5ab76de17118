package connect_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/host/internal/connect"
)

var someFingerprint = "SHA256:" + strings.Repeat("A", 43)

func TestNetworkSettingsThatCannotMeanWhatTheySay(t *testing.T) {
	const (
		web  = "http://127.0.0.1:0"
		sftp = "sftp://app:s3cret@127.0.0.1:0"
		s3   = "s3://key:s3cret@bucket?endpoint=" + web
	)
	type headers = map[string]string
	for _, c := range []struct {
		settings connect.Settings
		want     string
	}{
		{connect.Settings{URL: "https://app:s3cret/x@127.0.0.1:0"}, "URL is not valid"},
		{connect.Settings{URL: web + "?key=a#s3cret"}, "write it as %23"},
		{connect.Settings{URL: web, User: "app:s3cret"}, "cannot have a colon"},
		{connect.Settings{URL: web, Headers: headers{"x-token": "s3cret\nmore"}}, "has a line break"},
		{connect.Settings{URL: web, Headers: headers{"Authorization: s3cret": ""}}, "the name of one of its headers"},
		{connect.Settings{URL: web, Headers: headers{"X-A": "1", "x-a": "2"}}, "given twice"},
		{connect.Settings{URL: web, Headers: headers{"Content-Length": "1"}}, "cannot be set"},
		{connect.Settings{URL: web, Password: "s3cret", Headers: headers{"authorization": "s3cret"}}, "not both"},
		{connect.Settings{URL: "http://app:s3cret@127.0.0.1:0", Headers: headers{"authorization": "x"}}, "not both"},

		{connect.Settings{URL: "smtp://app:s3cret"}, "needs a host"},
		{connect.Settings{URL: "smtp://127.0.0.1:70000"}, "at most 65535"},
		{connect.Settings{URL: "smtp://127.0.0.1:0?tls=required&tls=off"}, "tls more than once"},
		{connect.Settings{URL: "smtp://127.0.0.1:0?hello=The%20Shop"}, "no spaces"},
		{connect.Settings{URL: "smtp://127.0.0.1:0?user=app&password=a&s3cret=b"}, "write & as %26"},

		{connect.Settings{URL: sftp + "?hostKey=SHA256:short"}, "43 characters"},
		{connect.Settings{URL: sftp + "?hostKey=ecdsa:" + someFingerprint}, "unknown type of key"},
		{connect.Settings{URL: sftp + "?write=yes"}, "write must be direct"},

		{connect.Settings{URL: s3 + "&ca=ca.pem"}, "starts with https://"},
		{connect.Settings{URL: s3 + "&endpoint=http://127.0.0.1:1"}, "endpoint more than once"},
		{connect.Settings{URL: "s3://bucket?anonymous=true&sessionToken=s3cret&endpoint=" + web}, "no sessionToken"},
	} {
		err := connect.Check(c.settings)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%+v gives %v, want %s", c.settings, err, c.want)
		}
	}
}

func TestCheckNeedsNoServerButNamesAMissingFile(t *testing.T) {
	for _, url := range []string{
		"https://127.0.0.1:0/v1?key=1",
		"smtps://127.0.0.1:0",
		"sftp://app:s3cret@127.0.0.1:0?write=direct&hostKey=ssh-rsa:" + someFingerprint + "&hostKey=" + someFingerprint + "=",
		"dir:not/mounted/yet",
	} {
		if err := connect.Check(connect.Settings{URL: url}); err != nil {
			t.Errorf("%s: %v", url, err)
		}
	}
	for _, url := range []string{"smtps://127.0.0.1:0?ca=x", "sftp://app@127.0.0.1:0?key=x", "sftp://a:b@127.0.0.1:0?knownHosts=x"} {
		if err := connect.Check(connect.Settings{URL: url, Dir: t.TempDir()}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", url, err)
		}
	}
}
