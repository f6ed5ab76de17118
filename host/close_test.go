package host_test

import (
	"strings"
	"testing"

	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestAClosedWorkspaceNeitherRunsNorReloads(t *testing.T) {
	workspace, server := serve(t, shop)
	must.Succeed(t, workspace.Close())
	_, running := server.Run(t.Context(), "double", []byte("1"))
	for _, err := range []error{running, server.Reload(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "the host is stopping") {
			t.Errorf("the error is %v", err)
		}
	}
}
