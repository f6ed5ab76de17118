-- +goose Up
-- Times are microseconds since 1970, and durations are microseconds.

-- The record is last, so that SQLite reads the other columns without it.
CREATE TABLE history_tasks (
    id           TEXT   NOT NULL PRIMARY KEY,
    execution_id TEXT   NOT NULL,
    process      TEXT   NOT NULL,
    status       TEXT   NOT NULL,
    error_group  TEXT,
    started      BIGINT NOT NULL,
    duration     BIGINT NOT NULL,
    size         BIGINT NOT NULL,
    summary      BYTEA  NOT NULL,
    record       BYTEA  NOT NULL
);
CREATE INDEX history_tasks_by_execution ON history_tasks (execution_id);
-- A list of any status is merged from one range for each, which spares every insert three indexes.
CREATE INDEX history_tasks_by_process ON history_tasks (process, status, started, duration);
CREATE INDEX history_tasks_by_error ON history_tasks (error_group, status, started) WHERE error_group IS NOT NULL;
-- Every task has a size. The condition hides this index from queries that do not repeat it: a planner
-- would take it for those of one process too, and read all tasks to find that a process has none.
CREATE INDEX history_tasks_by_status ON history_tasks (status, started) WHERE size > 0;

-- The sum of the tasks' sizes. Every transaction on the history begins by updating this one row, so
-- that those of several machines take turns.
CREATE TABLE history_size (bytes BIGINT NOT NULL);
INSERT INTO history_size VALUES (0);

CREATE TABLE history_activity (
    width        BIGINT NOT NULL,
    start        BIGINT NOT NULL,
    process      TEXT   NOT NULL,
    tasks        BIGINT NOT NULL,
    failures     BIGINT NOT NULL,
    duration     BIGINT NOT NULL,
    max_duration BIGINT NOT NULL,
    PRIMARY KEY (width, start, process)
);

CREATE TABLE history_errors (
    id           TEXT   NOT NULL PRIMARY KEY,
    process      TEXT   NOT NULL,
    logic        TEXT   NOT NULL,
    name         TEXT   NOT NULL,
    place        TEXT   NOT NULL,
    message      TEXT   NOT NULL,
    tasks        BIGINT NOT NULL,
    first_seen   BIGINT NOT NULL,
    last_seen    BIGINT NOT NULL,
    last_task_id TEXT   NOT NULL
);

-- A row outlives its sources, so that its number is never given again.
CREATE TABLE history_revisions (
    process TEXT   NOT NULL,
    code    TEXT   NOT NULL,
    number  BIGINT NOT NULL,
    serving BIGINT NOT NULL,
    used    BIGINT NOT NULL,
    sources BYTEA,
    PRIMARY KEY (process, code)
);
