package history

import (
	"context"
	"fmt"
)

// Children gives the tasks that a task has called or enqueued, oldest first. The limit defaults to 50.
func (s *Store) Children(ctx context.Context, taskID string, limit int) ([]Summary, error) {
	const query = "SELECT " + summaryColumns + " FROM history_tasks WHERE parent = $1 ORDER BY started, id LIMIT $2"
	tasks, err := collect(ctx, s.db.Read, scanSummary, query, text(taskID), limitOrDefault(limit))
	if err != nil {
		return nil, fmt.Errorf("listing a task's children: %w", err)
	}
	return tasks, nil
}
