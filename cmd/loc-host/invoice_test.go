//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

// One process uses an HTTP service, S3, a mail server and the events, and the console shows its lineage.
func TestInvoiceExample(t *testing.T) {
	s, bucket, post := exampleSite(t, "invoice"), testserver.S3(t), testserver.Mailpit(t)
	shop := &site{t: t, dir: t.TempDir()}
	must.Succeed(t, os.CopyFS(shop.dir, os.DirFS(s.dir)))
	s.serve("", "--connect", "shop="+shop.serve("").routes, "--connect", "post=smtp://"+post.Address,
		"--connect", "archive=s3://"+login+testserver.Bucket+"?endpoint=http://"+bucket.Address)

	s.want(s.call("POST /bill/A-1", ""), 200, `{"invoice":"out/A-1.txt","sentTo":"zoe@example.com"}`)
	s.want(s.call("POST /bill/B-2", ""), 500, "")

	const invoice = "Teapot: 24.00\n烏龍茶: 9.50\nTotal: 33.50\n"
	if filed, err := os.ReadFile(filepath.Join(bucket.Dir, "out/A-1.txt")); string(filed) != invoice {
		t.Errorf("the bucket has %q, %v", filed, err)
	}
	if all := post.Take(); len(all) != 1 || all[0].To[0].Name != "Zoë" || strings.ReplaceAll(all[0].Text, "\r", "") != invoice {
		t.Errorf("the mail server has %+v", all)
	}
	page := s.want(s.call("GET "+s.console+"/events", ""), 200, "/tasks/").body
	_, graph, _ := strings.Cut(page, "<svg")
	graph = graph[:max(strings.LastIndex(graph, "</svg>"), 0)]
	for _, step := range []string{"shop", "fetched", "order A-1", "invoiced", "out/A-1.txt", "mailed", "zoe@example.com"} {
		if !strings.Contains(graph, step) {
			t.Errorf("the lineage lacks %q:\n%s", step, graph)
		}
	}
}
