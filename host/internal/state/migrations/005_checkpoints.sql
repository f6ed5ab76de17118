-- +goose Up

-- A task's checkpoint is its parts, in order. Each has only the values that have changed since the one before.
CREATE TABLE checkpoints (
    task_id TEXT   NOT NULL,
    part    BIGINT NOT NULL,
    -- Part 0 of a running task has the lease of its node, and its request. A task that the queue holds, or that
    -- has failed, has neither: the queue or the history has its request.
    node    TEXT   NOT NULL,
    request BYTEA,
    caller  TEXT   NOT NULL DEFAULT '', -- in part 0 of a task that another waits for, the id of that one
    data    BYTEA  NOT NULL,
    PRIMARY KEY (task_id, part)
);
CREATE INDEX checkpoints_by_node ON checkpoints (node) WHERE node <> '';
CREATE INDEX checkpoints_by_caller ON checkpoints (caller) WHERE caller <> '';

-- A failed task is resolved once another has taken its place, as its resume or its next try.
CREATE TABLE history_resolved (
    task_id      TEXT NOT NULL PRIMARY KEY,
    successor_id TEXT NOT NULL
);
