-- +goose Up
-- Only PostgreSQL has these tables. They hold what is on its way between a batch and its workers.

CREATE TABLE batches (
    id        TEXT PRIMARY KEY,
    seen      TIMESTAMPTZ NOT NULL DEFAULT now(), -- when its process last gave a sign of life
    withdrawn BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE batch_workers (
    batch    TEXT NOT NULL REFERENCES batches ON DELETE CASCADE,
    seat     TEXT NOT NULL, -- a node that comes back may have two
    node     TEXT NOT NULL,
    phase    TEXT NOT NULL, -- asking, unfit, working or leaving
    slots    BIGINT NOT NULL,
    settings BYTEA, -- only until the worker has read them, as they may hold secrets
    seen     TIMESTAMPTZ NOT NULL DEFAULT now(),
    PRIMARY KEY (batch, seat)
);

-- A chunk has ended when its job is gone or discarded.
CREATE TABLE batch_chunks (
    batch  TEXT NOT NULL REFERENCES batches ON DELETE CASCADE,
    number BIGINT NOT NULL,
    job    BIGINT NOT NULL,
    inputs BYTEA NOT NULL,
    PRIMARY KEY (batch, number)
);

CREATE TABLE batch_reports (
    batch  TEXT NOT NULL,
    chunk  BIGINT NOT NULL,
    number BIGINT NOT NULL,
    report BYTEA NOT NULL,
    PRIMARY KEY (batch, chunk, number)
);

-- The rows last for a moment, and compressing them would be most of the server's work.
ALTER TABLE batch_chunks ALTER inputs SET STORAGE EXTERNAL;
ALTER TABLE batch_reports ALTER report SET STORAGE EXTERNAL;
