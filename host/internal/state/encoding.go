package state

import (
	"context"
	"database/sql/driver"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/encoding/charmap"
)

// A PostgreSQL database in an encoding such as LATIN1 refuses any character that the encoding lacks,
// and one emoji in an error's message would cost a task its record. So there, such a character is
// stored as <U+1F600>, and turned back when it is read. Records and bodies are bytes, and need none of this.

// charmaps has the encodings whose characters are known here. Any other is taken to have only ASCII.
var charmaps = map[string]*charmap.Charmap{
	"LATIN1": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "LATIN9": charmap.ISO8859_15,
	"WIN1250": charmap.Windows1250, "WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252,
}

// holdsAnyText reports whether a server's encoding takes all of UTF-8. SQL_ASCII keeps bytes as they come.
func holdsAnyText(encoding string) bool { return encoding == "UTF8" || encoding == "SQL_ASCII" }

// An escapingConnector gives an [escapingConn] where the database needs one.
type escapingConnector struct{ driver.Connector }

type postgresConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	Conn() *pgx.Conn
}

func (c escapingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := opened.(postgresConn)
	encoding := conn.Conn().PgConn().ParameterStatus("server_encoding")
	if holdsAnyText(encoding) {
		return conn, nil
	}
	return escapingConn{conn, charmaps[encoding]}, nil
}

type escapingConn struct {
	postgresConn
	charmap *charmap.Charmap
}

// CheckNamedValue escapes the text in a parameter.
func (c escapingConn) CheckNamedValue(param *driver.NamedValue) error {
	if texts, ok := param.Value.([]string); ok && texts != nil {
		escaped := make([]string, len(texts))
		for i, text := range texts {
			escaped[i] = c.escape(text)
		}
		param.Value = escaped
		return nil
	}
	// What is not one of database/sql's own values is left to pgx.
	plain, _ := driver.DefaultParameterConverter.ConvertValue(param.Value)
	if text, ok := plain.(string); ok {
		param.Value = c.escape(text)
	}
	return nil
}

func (c escapingConn) escape(text string) string {
	var out strings.Builder
	for i, r := range text {
		if c.has(r) && !strings.HasPrefix(text[i:], "<U+") {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "<U+%04X>", r)
		}
	}
	return out.String()
}

func (c escapingConn) has(r rune) bool {
	if r < utf8.RuneSelf {
		return true
	}
	if c.charmap == nil || r == utf8.RuneError {
		return false
	}
	_, has := c.charmap.EncodeRune(r)
	return has
}

func (c escapingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := c.postgresConn.QueryContext(ctx, query, args)
	if err != nil {
		return nil, err
	}
	return unescapingRows{rows.(driver.RowsColumnTypeDatabaseTypeName)}, nil
}

type unescapingRows struct {
	driver.RowsColumnTypeDatabaseTypeName
}

func (r unescapingRows) Next(row []driver.Value) error {
	if err := r.RowsColumnTypeDatabaseTypeName.Next(row); err != nil {
		return err
	}
	for i, cell := range row {
		switch cell := cell.(type) {
		case string:
			row[i] = unescape(cell)
		case []byte:
			if strings.HasPrefix(r.ColumnTypeDatabaseTypeName(i), "JSON") {
				row[i] = []byte(unescape(string(cell)))
			}
		}
	}
	return nil
}

var escapedCharacter = regexp.MustCompile(`<U\+[0-9A-F]{4,6}>`)

func unescape(text string) string {
	return escapedCharacter.ReplaceAllStringFunc(text, func(escaped string) string {
		code, _ := strconv.ParseInt(strings.Trim(escaped, "<U+>"), 16, 32) // The pattern has only digits there.
		return string(rune(code))
	})
}
