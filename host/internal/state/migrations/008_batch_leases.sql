-- +goose Up
-- Only PostgreSQL has these tables.

-- A chunk is offered, taken, ended or lost. Its row says which, and its job only brings it to a worker.
ALTER TABLE batch_chunks
    ADD COLUMN state   TEXT NOT NULL DEFAULT 'offered',
    ADD COLUMN lease   TEXT NOT NULL DEFAULT '', -- of the worker that took it
    ADD COLUMN worker  TEXT NOT NULL DEFAULT '', -- that worker's name, for people
    ADD COLUMN attempt BIGINT NOT NULL DEFAULT 0; -- of the job that took it

ALTER TABLE batch_workers RENAME COLUMN seat TO member;
