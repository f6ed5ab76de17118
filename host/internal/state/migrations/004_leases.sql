-- +goose Up

-- A lease is dead exactly when its row is gone.
CREATE TABLE leases (
    id      TEXT PRIMARY KEY,
    renewed BIGINT -- Unix milliseconds by the database's clock; NULL for the server that has a SQLite state to itself
);
