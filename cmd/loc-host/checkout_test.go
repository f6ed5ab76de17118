//go:build linux

package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
	"github.com/loc-host/loc-host/internal/testkit/testserver"
)

func TestCheckoutExample(t *testing.T) {
	testenv.Slow(t)
	s := exampleSite(t, "checkout")
	post := testserver.Mailpit(t)
	// The server is its own partner, and its address is known only once it serves.
	partners := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(must.Get(url.Parse(s.routes + "/partners")))
	}})
	defer partners.Close()
	s.serve("", "--connect", "bank="+partners.URL+"/bank", "--connect", "carrier="+partners.URL+"/carrier", "--connect", "post=smtp://"+post.Address)

	order := func(id, country, secret string) answer {
		body := fmt.Sprintf(`{"type": "order", "id": %q, "country": %q, "sku": "POT", "quantity": 6, "email": "zoe@example.com"}`, id, country)
		signature := hmac.New(sha256.New, []byte(secret))
		signature.Write([]byte(body))
		return s.call("POST /orders", body, fmt.Sprintf("X-Signature: %x", signature.Sum(nil)))
	}
	const secret = "only-for-this-example"
	s.want(order("A-0", "TW", "a guess"), http.StatusUnauthorized, "the signature is wrong")

	// There is stock for only one of these, so the second needs the first to be undone.
	s.want(s.outcome(s.want(order("A-1", "AQ", secret), http.StatusAccepted, "")), http.StatusInternalServerError, "4-ship")
	s.want(s.outcome(s.want(order("A-2", "TW", secret), http.StatusAccepted, "")), http.StatusOK, `"parcel":"carrier-`)
	s.awaitHistory(1, "--process", "receipt", "--status", "Complete")
	if all := post.Take(); len(all) != 1 || all[0].Subject != "Your order A-2" {
		t.Errorf("the mail server has %+v", all)
	}
}
