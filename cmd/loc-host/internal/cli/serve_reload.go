package cli

import (
	"context"
	"sync/atomic"

	"github.com/loc-host/loc-host/cmd/loc-host/internal/loader"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/report"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/server"
	"github.com/loc-host/loc-host/cmd/loc-host/internal/watch"
)

// A reloader puts changed code in service, and remembers why if it cannot.
type reloader struct {
	sites   *loader.Sites
	host    *server.Server
	printer *report.Printer
	failure atomic.Value // a string
}

func (r *reloader) follow(ctx context.Context, watcher *watch.Watcher) {
	for {
		select {
		case <-watcher.Changes():
			r.reload(ctx)
		case <-ctx.Done():
			return
		}
	}
}

func (r *reloader) reload(ctx context.Context) {
	site, err := r.sites.Load(ctx)
	if err == nil {
		err = r.host.Reload(ctx, site)
	}
	if err != nil {
		r.failure.Store(err.Error())
		r.printer.Error(err)
		r.printer.Note("the last version that built goes on serving")
		return
	}
	if err := r.sites.Save(site); err != nil {
		r.printer.Error(err)
	}
	r.failure.Store("")
	r.printer.Info("reloaded")
}

func (r *reloader) problem() string {
	text, _ := r.failure.Load().(string)
	return text
}
