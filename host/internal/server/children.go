package server

import (
	"context"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/runner"
)

// findChild gives the process that logic calls or enqueues, as it is being served now.
func (s *Server) findChild(_ context.Context, name string) (*engine.Process, error) {
	processes := s.site.Load().processes
	if served := processes[name]; served != nil {
		return served.Process.Process, nil
	}
	return nil, runner.NoSuchProcess(name, processes)
}
