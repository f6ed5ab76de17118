package queue_test

import (
	"strings"
	"testing"
	"time"

	"github.com/loc-host/loc-host/host/internal/queue"
	"github.com/loc-host/loc-host/internal/testkit/must"
)

func TestCron(t *testing.T) {
	const layout = "2006-01-02T15:04Z07:00"
	for _, c := range []struct{ name, spec, zone, times string }{
		{"UTC by default", "@daily", "", "2027-01-01T12:00+09:00 2027-01-02T00:00Z"},
		{"day or weekday", "0 0 13 * FRI", "", "2027-01-07T00:00Z 2027-01-08T00:00Z 2027-01-13T00:00Z"},
		{"a step of a whole hour", "*/60 * * * *", "", "2027-01-01T00:10Z 2027-01-01T01:00Z 2027-01-01T02:00Z"},
		{"a step of a whole day", "0 */24 * * *", "", "2027-01-01T00:10Z 2027-01-02T00:00Z 2027-01-03T00:00Z"},
		{"a step past its range", "5-10/30,45/20 0 1 */12 *", "", "2027-01-01T00:00Z 2027-01-01T00:05Z 2027-01-01T00:45Z 2028-01-01T00:05Z"},
		{"Sunday as 7", "0 0 ? jan sat-7", "", "2027-01-02T00:00Z 2027-01-03T00:00Z 2027-01-09T00:00Z"},
		{"a range that wraps", "0 22-2/2 * * *", "", "2027-01-01T22:00Z 2027-01-02T00:00Z 2027-01-02T02:00Z 2027-01-02T22:00Z"},
		{"leap day", "0 0 29 2 *", "", "2096-03-01T00:00Z 2104-02-29T00:00Z"},
		{"skipped", "30 2 * * *", "Europe/Berlin", "2027-03-27T02:30+01:00 2027-03-28T03:00+02:00 2027-03-29T02:30+02:00"},
		{"skipped, beside 03:00", "0 2,3 * * *", "Europe/Berlin", "2027-03-28T01:00+01:00 2027-03-28T03:00+02:00 2027-03-29T02:00+02:00"},
		{"repeated", "30 2 * * *", "Europe/Berlin", "2027-10-30T02:30+02:00 2027-10-31T02:30+02:00 2027-11-01T02:30+01:00"},
		{"within the repeat", "30 2 * * *", "Europe/Berlin", "2027-10-31T02:10+01:00 2027-11-01T02:30+01:00"},
		{"minutes in spring", "* * * * *", "Europe/Berlin", "2027-03-28T01:59+01:00 2027-03-28T03:00+02:00 2027-03-28T03:01+02:00"},
		{"minutes in autumn", "* * * * *", "Europe/Berlin", "2027-10-31T02:59+02:00 2027-10-31T02:00+01:00 2027-10-31T02:01+01:00"},
		{"hours in autumn", "@hourly", "Europe/Berlin", "2027-10-31T02:00+02:00 2027-10-31T02:00+01:00 2027-10-31T03:00+01:00"},
		{"no midnight", "@daily", "America/Santiago", "2026-09-05T00:00-04:00 2026-09-06T01:00-03:00 2026-09-07T00:00-03:00"},
		{"half an hour", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03T02:15+10:30 2026-10-04T02:30+11:00 2026-10-05T02:15+11:00"},
		{"end of a leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30T12:00+01:00 2040-12-31T12:00+01:00 2041-01-01T12:00+01:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			timing, times := must.Get(queue.ParseCron(c.spec, c.zone)), strings.Fields(c.times)
			for i, want := range times[1:] {
				if got := timing.Next(must.Get(time.Parse(layout, times[i]))); !got.Equal(must.Get(time.Parse(layout, want))) {
					t.Errorf("after %s: got %v, want %s", times[i], got, want)
				}
			}
		})
	}
}

func TestBadCron(t *testing.T) {
	for _, c := range []struct{ spec, zone, want string }{
		{"", "", "not a cron spec"},
		{"* * * * * *", "", "not a cron spec"},
		{"61 * * * *", "", `its minute has "61", but goes from 0 to 59`},
		{"0 0 L * *", "", "L, W, # and H are not supported"},
		{"0 0 15W * *", "", "not supported"},
		{"0 0 * * FRI#2", "", "not supported"},
		{"H * * * *", "", "not supported"},
		{"0 0 * * friday", "", "or from sun to sat"},
		{"*/0 * * * *", "", "a step is at least 1"},
		{"*/90 * * * *", "", "use `every`"},
		{"1,,2 * * * *", "", "which is none of"},
		{"@triggered", "", "write five fields"},
		{"@reboot", "", "not a cron spec"},
		{"0 0 30 2 *", "Europe/Berlin", "never fires"},
		{"@every 5s", "", "`every`"},
		{"CRON_TZ=UTC * * * * *", "", "`timezone`"},
		{"@daily", "Europe/Atlantis", "unknown time zone"},
		{"@daily", "Local", "unknown time zone"},
	} {
		if _, err := queue.ParseCron(c.spec, c.zone); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q in %q: got %v, want %q", c.spec, c.zone, err, c.want)
		}
	}
}

func TestEvery(t *testing.T) {
	timing := must.Get(queue.Every(7 * time.Second))
	for after, want := range map[int64]int64{699: 700, 700: 707, 701: 707} {
		if got := timing.Next(time.Unix(after, 0)).Unix(); got != want {
			t.Errorf("after %d: got %d, want %d", after, got, want)
		}
	}
	if _, err := queue.Every(0); err == nil {
		t.Error("an interval of 0 is accepted")
	}
}
