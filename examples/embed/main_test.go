package main

import (
	"database/sql"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

func TestSignUp(t *testing.T) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "members.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	service, err := newService(t.Context(), db, []byte("key"))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(service)
	defer server.Close()

	for _, step := range []struct {
		body   string
		status int
		answer string
	}{
		{`{"email": "a@example.com"}`, 201, `{"email":"a@example.com","token":"a58174f17d84bb276f38bdb6296c740d521221a465299af8b66b54e5cc8e18bf"}`},
		{`{"email": "a@example.com"}`, 409, `{"error":"already a member"}`},
		{`{"email": 7}`, 400, `{"error":"send {\"email\": …}"}`},
	} {
		response, err := http.Post(server.URL+"/members", "application/json", strings.NewReader(step.body))
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != step.status || string(answer) != step.answer {
			t.Errorf("%s gave %d %s, want %d %s", step.body, response.StatusCode, answer, step.status, step.answer)
		}
	}
}
