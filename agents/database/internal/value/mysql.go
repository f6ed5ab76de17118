package database

import (
	"context"
	"strings"
	"time"
)

func (*mysql) columnType(_ context.Context, s *session, name string) (columnType, error) {
	return columnType{name, mysqlDecoder(name, s.inUTC)}, nil
}

func mysqlDecoder(typeName string, inUTC bool) decoder {
	switch typeName {
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB", "BIT", "GEOMETRY", "VECTOR":
		return decodePlain
	case "JSON":
		return decodeJSON
	case "FLOAT":
		return decodeFloat32
	case "DATE":
		return func(value any) any { return mysqlWallTime(value)[:len(time.DateOnly)] }
	case "TIMESTAMP":
		// If logic has set a time zone, it gets the wall time that it asked for.
		if inUTC {
			return func(value any) any { return mysqlWallTime(value) + "Z" }
		}
		fallthrough
	case "DATETIME":
		return func(value any) any { return mysqlWallTime(value) }
	default:
		return decodeText
	}
}

// mysqlWallTime gives the same text whether or not the driver has parsed the value. If it has, the
// time's location is only the driver's guess.
func mysqlWallTime(value any) string {
	if bytes, ok := value.([]byte); ok {
		text := strings.Replace(string(bytes), " ", "T", 1)
		if strings.Contains(text, ".") {
			text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		return text
	}
	if t, _ := value.(time.Time); !t.IsZero() {
		return formatWall(t)
	}
	return "0000-00-00T00:00:00"
}
