package console

import (
	"net/http"
	"slices"
	"time"
)

// A period is how far back the charts reach.
type period struct {
	Key, Name string
	step      time.Duration
	steps     int
}

var periods = []period{
	{"hour", "1 hour", time.Minute, 60},
	{"day", "24 hours", 30 * time.Minute, 48},
	{"week", "7 days", 3 * time.Hour, 56},
}

// start is such that the last step holds the present.
func (p period) start(now time.Time) time.Time {
	return now.Truncate(p.step).Add(-time.Duration(p.steps-1) * p.step)
}

type overviewPage struct {
	Period    period
	Periods   []period
	Processes []processCard
}

type processCard struct {
	Process

	// Charts is empty if no task ran in the period.
	Charts []chart
}

func (c *console) overview(w http.ResponseWriter, r *http.Request) error {
	chosen := slices.IndexFunc(periods, func(p period) bool { return p.Key == r.FormValue("period") })
	period := periods[max(chosen, 0)]
	activity, err := c.History.Activity(r.Context(), period.start(time.Now()), period.step, period.steps)
	if err != nil {
		return err
	}
	page := overviewPage{Period: period, Periods: periods}
	for _, process := range c.Processes() {
		page.Processes = append(page.Processes, processCard{process, charts(activity[process.Name])})
	}
	return c.render(w, r, http.StatusOK, "overview", page)
}
