package value

import (
	"errors"
	"math"
	"strings"
	"time"
)

// BindSQLite turns a parameter into what the driver takes.
func BindSQLite(value any) (any, error) {
	if number, ok := value.(float64); ok && math.IsNaN(number) {
		return nil, errors.New("is NaN, which SQLite would store as NULL")
	}
	return bindScalar(value, isoLayout)
}

// SQLiteType describes a column by the type that it was declared with.
func SQLiteType(name string) Type {
	switch {
	case name == "DATE":
		return Type{name, decodeSQLiteDate}
	case strings.HasPrefix(name, "DATETIME"), strings.HasPrefix(name, "TIMESTAMP"):
		return Type{name, decodeSQLiteTimestamp}
	default:
		return Type{name, decodePlain}
	}
}

// decodeSQLiteDate keeps a time of day, which SQLite will store in any column.
func decodeSQLiteDate(value any) any {
	if t, ok := value.(time.Time); ok && t.Location() == time.UTC && t.Equal(t.Truncate(24*time.Hour)) {
		return formatDate(t)
	}
	return decodeSQLiteTimestamp(value)
}

// decodeSQLiteTimestamp gets a time from the driver if the type is exactly DATE, DATETIME or
// TIMESTAMP: in UTC, unless the text has an offset. The driver drops a final Z without a trace.
func decodeSQLiteTimestamp(value any) any {
	switch v := value.(type) {
	case time.Time:
		if v.Location() == time.UTC {
			return formatWall(v)
		}
		return formatInstant(v)
	case string:
		text := strings.Replace(v, " ", "T", 1)
		if t, ok := parseTime(text, time.RFC3339); ok {
			return formatInstant(t)
		}
		if t, ok := parseTime(text, wallLayout); ok {
			return formatWall(t)
		}
	}
	return decodePlain(value)
}
