package console

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/loc-host/loc-host/engine"
	"github.com/loc-host/loc-host/host/internal/history"
)

const (
	tasksPerPage = 50
	mostGroups   = 200
)

var statuses = []engine.Status{engine.Complete, engine.CompleteWithError, engine.SystemError, engine.Timeout}

type errorsPage struct {
	Process processChoice
	Groups  []history.ErrorGroup
	More    bool
}

func (c *console) errorGroups(w http.ResponseWriter, r *http.Request) error {
	process := r.FormValue("process")
	groups, err := c.History.Errors(r.Context(), process, mostGroups+1)
	if err != nil {
		return err
	}
	page := errorsPage{c.processChoice(process), groups[:min(len(groups), mostGroups)], len(groups) > mostGroups}
	return c.render(w, r, http.StatusOK, "errors", page)
}

type tasksPage struct {
	Query    url.Values
	Process  processChoice
	Statuses []engine.Status
	Tasks    []history.Summary
	// Newest and Older link to other pages of the same list, where there are such.
	Newest, Older string
}

func (c *console) tasks(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	filter, err := parseFilter(query)
	if err != nil {
		return badFilter(err)
	}
	tasks, next, err := c.History.Tasks(r.Context(), filter)
	if errors.Is(err, history.ErrCursor) {
		return badFilter(err)
	} else if err != nil {
		return err
	}
	page := tasksPage{Query: query, Process: c.processChoice(filter.Process), Statuses: statuses, Tasks: tasks}
	if filter.Cursor != "" {
		page.Newest = pageLink("/tasks", query, "")
	}
	if next != "" {
		page.Older = pageLink("/tasks", query, next)
	}
	return c.render(w, r, http.StatusOK, "tasks", page)
}

func badFilter(err error) error {
	return &refusal{http.StatusBadRequest, "The filter is not valid", err.Error()}
}

func parseFilter(query url.Values) (filter history.Filter, err error) {
	filter = history.Filter{
		Process: query.Get("process"), Status: engine.Status(query.Get("status")), Group: query.Get("group"),
		ID: strings.TrimSpace(query.Get("id")), Cursor: query.Get("cursor"), Limit: tasksPerPage,
	}
	if filter.Status != "" && !slices.Contains(statuses, filter.Status) {
		return filter, fmt.Errorf("%q is not one of the statuses %q", filter.Status, statuses)
	}
	if filter.From, err = parseTime(query.Get("from")); err == nil {
		filter.To, err = parseTime(query.Get("to"))
	}
	return filter, err
}

// parseTime reads what a datetime-local field sends, as UTC.
func parseTime(text string) (time.Time, error) {
	const layout = "2006-01-02T15:04"
	parsed, err := time.Parse(layout, text)
	if text != "" && err != nil {
		return parsed, fmt.Errorf("%q is not a time such as %s", text, layout)
	}
	return parsed, nil
}

func pageLink(path string, query url.Values, cursor string) string {
	query = maps.Clone(query)
	query.Del("cursor")
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

type processChoice struct {
	Names  []string
	Chosen string
}

// processChoice also offers the chosen process if only the history still has it.
func (c *console) processChoice(chosen string) processChoice {
	choice := processChoice{Chosen: chosen}
	for _, process := range c.Processes() {
		choice.Names = append(choice.Names, process.Name)
	}
	if chosen != "" && !slices.Contains(choice.Names, chosen) {
		choice.Names = append(choice.Names, chosen)
	}
	return choice
}
