package console

import (
	"context"

	"github.com/loc-host/loc-host/host/internal/history"
)

// mostChildren is how many of a task's children its page lists.
const mostChildren = 1000

// children are the tasks that a task has called or enqueued.
type children struct {
	Tasks []history.Summary
	// Partial tells that there are more.
	Partial bool
}

func (c *console) children(ctx context.Context, taskID string) (children, error) {
	tasks, err := c.History.Children(ctx, taskID, mostChildren+1)
	return children{Tasks: tasks[:min(len(tasks), mostChildren)], Partial: len(tasks) > mostChildren}, err
}
