package files_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/loc-host/loc-host/agents/files"
)

// The agent's conformance suite is the command's package filesuite, which connects as the command does.

func TestReadAllOfAFileThatGrows(t *testing.T) {
	big := strings.Repeat("0123456789", 100_000)
	endless := io.MultiReader(strings.NewReader(big), strings.NewReader(big))
	if _, err := files.ReadAll(t.Context(), endless, 10, int64(len(big))); !errors.Is(err, files.ErrTooBig) {
		t.Errorf("past the limit: %v", err)
	}
	if data, err := files.ReadAll(t.Context(), strings.NewReader(big), -1, int64(len(big))); string(data) != big {
		t.Errorf("got %d bytes: %v", len(data), err)
	}
}
