-- +goose Up
-- The task that called or enqueued this one. Most have none, and so cost the index nothing.
ALTER TABLE history_tasks ADD COLUMN parent TEXT;
CREATE INDEX history_tasks_by_parent ON history_tasks (parent, started) WHERE parent IS NOT NULL;
