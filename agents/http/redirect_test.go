package http_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"testing"
)

// redirecting gives a fixture whose path "go" answers with the status and Location in its query.
func redirecting(t *testing.T) *fixture {
	f := newFixture(t)
	f.HandleFunc("/v1/go", func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(status)
	})
	return f
}

func TestARedirectKeepsOrDropsMethodAndBody(t *testing.T) {
	f := redirecting(t)
	const dropped = `["GET","",null,null]`
	for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
		for _, status := range []int{301, 302, 303, 307, 308} {
			want := `["` + method + `","x","text/csv","de"]`
			if status == 303 || method == "POST" && status < 303 {
				want = dropped
			}
			f.gives(fmt.Sprintf(`const headers = { "content-type": "text/csv", "content-language": "de" };
				const r = await sent("go?status=%d&to=a", { method: %q, body: "x", headers });
				return [r.method, r.body, r.headers["content-type"], r.headers["content-language"]]`, status, method), want)
		}
	}
	f.gives(`return (await api.fetch("go?status=303&to=a", { method: "HEAD" })).text()`, `""`)
	// A body that one redirect has dropped does not come back at the next.
	f.gives(`const r = await sent("go?status=302&to=" + encodeURIComponent("go?status=307&to=a"), { method: "POST", body: "x" });
		return [r.method, r.body]`, `["GET",""]`)
}

func TestLocationsAreReadAsInABrowser(t *testing.T) {
	f := redirecting(t)
	for location, want := range map[string]string{
		"/100%":         "/100%25",
		"/5%/a%2Fb%":    "/5%25/a%2Fb%25",
		"/a?off=5%#10%": "/a?off=5%",
		"/é b":          "/%C3%A9%20b",
		"/caf\xe9":      "/caf%E9",
		`\a\b`:          "/a/b",
		"../a|b":        "/a%7Cb",
	} {
		f.gives(`return (await sent("go?status=302&to=`+url.QueryEscape(location)+`")).uri`, strconv.Quote(want))
	}
	f.gives(`const r = await api.fetch("go?status=302"); return [r.status, r.redirected]`, `[302,false]`)
	f.fails(`api.fetch("go?status=302", { redirect: "error" })`, "the answer is a redirect")
	f.fails(`api.fetch("go?status=302&to=mailto:a@example.com")`, "not a valid http or https URL")
}
