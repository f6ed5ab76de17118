package console

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/loc-host/loc-host/agents/events"
)

const eventsPerPage = 50

type eventsPage struct {
	Query   url.Values
	Process processChoice
	Events  []events.Event
	Total   int64
	Lineage lineage
	// Newest and Older link to other pages of the same list, where there are such.
	Newest, Older string
}

func (c *console) events(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	filter, left, err := parseEventFilter(query)
	if err != nil {
		return badFilter(err)
	}
	page := eventsPage{Query: query, Process: c.processChoice(filter.Process)}
	// A later page is named by how many matches are left, which new events do not change.
	var skip int
	if left > 0 {
		if _, skip, err = c.Events.List(r.Context(), filter, 0, 0); err != nil {
			return err
		}
		skip, page.Newest = max(0, skip-left), pageLink("/events", query, "")
	}
	listed, total, err := c.Events.List(r.Context(), filter, uint(skip), eventsPerPage)
	if err != nil {
		return err
	}
	page.Events, page.Total = listed, int64(total)
	if left = total - skip - eventsPerPage; left > 0 {
		page.Older = pageLink("/events", query, strconv.Itoa(left))
	}
	if page.Lineage, err = c.lineage(r.Context(), page.Events, filter.Identity); err != nil {
		return err
	}
	return c.render(w, r, http.StatusOK, "events", page)
}

func parseEventFilter(query url.Values) (filter events.Filter, left int, err error) {
	filter = events.Filter{
		Words: query.Get("words"), Identity: query.Get("identity"), Process: query.Get("process"), ID: strings.TrimSpace(query.Get("id")),
	}
	if cursor := query.Get("cursor"); cursor != "" {
		if left, err = strconv.Atoi(cursor); err != nil {
			return filter, 0, fmt.Errorf("%q is not the cursor of a page", cursor)
		}
	}
	if filter.Since, err = parseTime(query.Get("from")); err == nil {
		filter.Until, err = parseTime(query.Get("to"))
	}
	if !filter.Until.IsZero() { // to the end of that minute
		filter.Until = filter.Until.Add(time.Minute - time.Millisecond)
	}
	return filter, left, err
}
