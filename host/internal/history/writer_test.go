package history_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/loc-host/loc-host/host/internal/execution"
	"github.com/loc-host/loc-host/host/internal/history"
	"github.com/loc-host/loc-host/internal/testkit/must"
	"github.com/loc-host/loc-host/internal/testkit/testdb"
	"github.com/loc-host/loc-host/internal/testkit/testenv"
)

func megabyte() execution.Record {
	r := complete()
	r.Execution.Request.Body = make([]byte, 1<<20)
	return r
}

func TestAddSaveAndClose(t *testing.T) {
	onBoth(t, func(t *testing.T, f fixture) {
		w := f.writer(history.Options{})
		w.Add(complete())
		must.Eventually(t, "a lone record is written", func() bool { return f.count() == 1 })

		var all sync.WaitGroup
		for range 50 {
			all.Go(func() {
				r := complete()
				saved := w.Save(t.Context(), r)
				if _, err := f.Task(t.Context(), r.Task.TaskID); errors.Join(saved, err) != nil {
					t.Error(saved, err)
				}
			})
		}
		all.Wait()

		for range 50 {
			all.Go(func() { w.Add(complete()) })
		}
		must.Succeed(t, w.Close())
		all.Wait()
		must.Succeed(t, w.Save(t.Context(), complete()))
		must.Equal(t, "tasks, also those that came during and after Close", f.count(), 102)
	})
}

func TestAddWaitsRatherThanHoldMore(t *testing.T) {
	onBoth(t, func(t *testing.T, f fixture) {
		w := f.writer(history.Options{})
		for added := 1; added <= 40; added++ {
			w.Add(megabyte())
			must.Succeed(t, w.Err())
			if held := added - f.count(); held > 17 {
				t.Fatalf("%d MiB are held", held)
			}
		}
		must.Succeed(t, w.Close())
		must.Equal(t, "tasks", f.count(), 40)
	})
}

// fullDisk gives a history that cannot grow, and the function that ends that.
func fullDisk(t *testing.T) (fixture, func()) {
	f := open(t, t.TempDir())
	limit := func(pages int) {
		_, err := f.db.Write.Exec(fmt.Sprint("PRAGMA max_page_count = ", pages))
		must.Succeed(t, err)
	}
	limit(1)
	return f, func() { limit(1 << 30) }
}

func TestAFailureLosesNothing(t *testing.T) {
	testenv.Slow(t)
	for name, fail := range map[string]func(*testing.T) (fixture, func()){
		"disk is full": fullDisk,
		"failed to connect": func(t *testing.T) (fixture, func()) {
			server, proxy := testdb.PostgreSQL(t).Proxied(t)
			f := open(t, server.URL())
			f.db.Write.SetMaxIdleConns(0)
			proxy.SetDown(true)
			return f, func() { proxy.SetDown(false) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, mend := fail(t)
			var warnings atomic.Int64
			w := f.writer(history.Options{Warn: func(err error) {
				if !strings.Contains(err.Error(), "cannot be pruned") { // the first pruning may come before the first write
					warnings.Add(1)
				}
			}})
			w.Add(megabyte())
			impatient, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			must.Equal(t, "Save", w.Save(impatient, complete()), context.DeadlineExceeded)
			must.Succeed(t, w.Err())

			for range 20 {
				w.Add(megabyte())
			}
			if err := w.Err(); err == nil || !strings.Contains(err.Error(), name) {
				t.Fatalf("with a full buffer, Err is %v", err)
			}
			mend()
			must.Succeed(t, w.Save(t.Context(), complete()))
			must.Succeed(t, w.Err())
			must.Equal(t, "tasks", f.count(), 23)
			must.Equal(t, "warnings", warnings.Load(), 1)
		})
	}
}

func TestCloseSaysWhatIsLost(t *testing.T) {
	f, _ := fullDisk(t)
	warned := make(chan error, 1)
	w := f.writer(history.Options{Warn: func(err error) { warned <- err }})
	saved := make(chan error)
	go func() { saved <- w.Save(t.Context(), megabyte()) }()
	<-warned
	w.Add(megabyte())
	if err := w.Close(); err == nil || !strings.HasSuffix(err.Error(), "records lost: 2") {
		t.Errorf("Close gave %v", err)
	}
	if err := <-saved; err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("Save gave %v", err)
	}
}
