package server

import (
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/execution"
)

type metrics struct {
	registry        *prometheus.Registry
	tasks, requests *prometheus.CounterVec
	refusals        *prometheus.CounterVec
	skippedTurns    *prometheus.CounterVec
	durations       *prometheus.HistogramVec
	running         atomic.Int64
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	m := &metrics{
		registry: registry,
		tasks:    add.NewCounterVec(prometheus.CounterOpts{Name: "loc_host_tasks_total", Help: "Tasks that have ended."}, []string{"process", "status"}),
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "loc_host_requests_total", Help: "Requests to routes."}, []string{"code"}),
		refusals: add.NewCounterVec(prometheus.CounterOpts{
			Name: "loc_host_refusals_total", Help: "Requests that were answered with 503.",
		}, []string{"reason", "process"}),
		skippedTurns: add.NewCounterVec(prometheus.CounterOpts{
			Name: "loc_host_skipped_turns_total", Help: "Turns that were skipped because the schedule's last run was going.",
		}, []string{"schedule"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "loc_host_task_duration_seconds", Help: "How long tasks took.", Buckets: prometheus.ExponentialBuckets(0.00025, 4, 11),
		}, []string{"process"}),
	}
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "loc_host_tasks_running", Help: "Tasks that are running."}, func() float64 {
		return float64(m.running.Load())
	})
	return m
}

// An observer counts the runner's tasks, and reports those that fail.
type observer struct {
	*metrics
	failed func(*engine.Task)
}

func (o observer) Started() { o.running.Add(1) }

func (o observer) Ended(record execution.Record) {
	o.running.Add(-1)
	if record.Lost || record.Task.Status == engine.Waiting {
		return
	}
	o.tasks.WithLabelValues(record.Process, string(record.Task.Status)).Inc()
	o.durations.WithLabelValues(record.Process).Observe(record.Task.DurationMs / 1000)
	// A called task's failure is its caller's to deal with.
	if record.Task.Error != nil && record.Execution.Trigger.Type != execution.Process {
		o.failed(record.Task)
	}
}

func (m *metrics) answered(status int) { m.requests.WithLabelValues(strconv.Itoa(status)).Inc() }

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
