package connect

import (
	"github.com/loc-host/loc-host/agents/database"
	"github.com/loc-host/loc-host/internal/sqlopen"
)

func openDatabase(dialect database.Dialect, read func(sqlopen.Settings) (sqlopen.Source, error)) opener {
	return func(s Settings) (any, func() error, error) {
		source, err := read(sqlopen.Settings{URL: s.URL, User: s.User, Password: s.Password, Dir: s.Dir})
		if err != nil {
			return nil, nil, err
		}
		db := source.Pool(s.Pool)
		return database.Connection{DB: db, Dialect: dialect, Reconnect: s.Reconnect, SessionPooling: source.SessionPooling}, db.Close, nil
	}
}
