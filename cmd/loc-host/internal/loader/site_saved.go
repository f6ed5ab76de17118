package loader

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/atomicfile"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/server"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/workspace"
)

// A savedSite lets the host that follows a crash serve what was being served, and not what the folder
// holds by then, which may be half a deployment.
type savedSite struct {
	Workspace workspace.Files
	Processes map[string]savedProcess
}

type savedProcess struct {
	Build             []byte
	Retries, Revision int
}

// First gives the site that a host starts with, which the host saves once it has taken it.
func (s *Sites) First(ctx context.Context, restarted bool) (server.Site, error) {
	if restarted {
		// A system that cleans its temporary folder may have taken the file from a long-running server.
		if site, err := s.restore(); !errors.Is(err, fs.ErrNotExist) {
			return site, err
		}
	}
	return s.Load(ctx)
}

// Save writes the site that was loaded last.
func (s *Sites) Save(site server.Site) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved := savedSite{s.workspace.Files(), map[string]savedProcess{}}
	for name, process := range site.Processes {
		build, err := process.Save()
		if err != nil {
			return err
		}
		saved.Processes[name] = savedProcess{build, process.Retries, process.Revision}
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(saved); err != nil {
		return err
	}
	return atomicfile.Write(s.savedFile, s.savedFile+".new", data.Bytes(), 0o600)
}

func (s *Sites) restore() (site server.Site, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, err := os.ReadFile(s.savedFile)
	if err != nil {
		return site, err
	}
	var saved savedSite
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&saved); err != nil {
		return site, err
	}
	if s.workspace, err = saved.Workspace.Open(); err != nil {
		return site, err
	}
	site, pools, err := s.settle()
	if err != nil {
		return site, err
	}
	host := s.loader.newHost(pools, nil, s.loader.Timeout)
	site.Processes = map[string]server.Process{}
	for name, one := range saved.Processes {
		process, err := host.Restore(one.Build)
		if err != nil {
			return site, err
		}
		site.Processes[name] = server.Process{Process: process, Retries: one.Retries, Revision: one.Revision}
	}
	return site, nil
}
