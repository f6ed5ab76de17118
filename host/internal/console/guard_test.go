package console_test

import (
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/loc-host/loc-host/host/internal/history"
)

func TestWhoIsLetIn(t *testing.T) {
	const token = "s3:cret"
	basic := func(pair string) string {
		return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(pair))
	}
	sites := map[string]*site{"": newSite(t, ""), token: newSite(t, token)}
	for _, test := range []struct {
		token, request, header string
		want                   int
	}{
		{"", "GET /", "Host: localhost:8081", 200},
		{"", "GET /", "Host: LOCALHOST", 200},
		{"", "GET /", "Host: shop.localhost:8081", 200},
		{"", "GET /", "Host: [::1]:8081", 200},
		{"", "GET /", "Host: other.test:8081", 403},
		{"", "GET /", "Host: localhost.other.test", 403},
		{"", "GET /", "Host: 127.0.0.1.other.test", 403},
		{"", "GET /", "Host: notlocalhost", 403},
		{"", "GET /metrics", "Host: other.test", 403},
		{"", "GET /healthz", "Host: other.test", 200},
		{token, "GET /healthz", "Accept: */*", 200},
		{token, "GET /", "Accept: */*", 401},
		{token, "GET /metrics", "Accept: */*", 401},
		{token, "GET /static/style.css", "Accept: */*", 401},
		{token, "POST /tasks/1/replay", "Accept: */*", 401},
		{token, "GET /?token=" + token, "Accept: */*", 401},
		{token, "GET /metrics", "Authorization: Bearer " + token, 200},
		{token, "GET /metrics", "Authorization: bearer " + token, 200},
		{token, "GET /metrics", "Authorization: Bearer s3", 401},
		{token, "GET /metrics", "Authorization: Bearer", 401},
		{token, "GET /", basic("anyone:" + token), 200},
		{token, "GET /", basic("anyone:"), 401},
	} {
		response, _ := sites[test.token].fetch(test.request, test.header)
		if response.StatusCode != test.want {
			t.Errorf("%+v: got %d", test, response.StatusCode)
		}
		header := response.Header
		wantAll(t, header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
		wantAll(t, header.Get("X-Content-Type-Options")+header.Get("Cache-Control"), "nosniff", "no-store")
		if test.want == http.StatusUnauthorized {
			wantAll(t, header.Get("WWW-Authenticate"), "Basic")
		}
	}
	if response, _ := sites[token].fetch("GET /", "Host: console.test", "Authorization: Bearer "+token); response.StatusCode != 200 {
		t.Errorf("with the token, another host name got %d", response.StatusCode)
	}
}

func TestOtherSitesCannotReplay(t *testing.T) {
	for _, token := range []string{"", "secret"} {
		s := newSite(t, token)
		s.serve(code("echo", "1.js", "export function run() {}"))
		replay, authorization := pathOf(s.run(post("", "echo")))+"/replay", "Authorization: Bearer "+token
		for _, header := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://other.test", "Origin: null"} {
			if response, _ := s.fetch("POST "+replay, header, authorization); response.StatusCode != http.StatusForbidden {
				t.Errorf("%s: got %d", header, response.StatusCode)
			}
		}
		s.fetch("GET "+replay, authorization)
		if tasks, _, err := s.store.Tasks(t.Context(), history.Filter{Limit: 10}); err != nil || len(tasks) != 1 {
			t.Errorf("the history has %d tasks, and gives %v", len(tasks), err)
		}
	}
}
