package value

import (
	"math/big"
	"strconv"
	"strings"
	"time"
)

// A Decimal is the text of a number that MySQL must not compare as a float.
type Decimal string

// MySQLKey turns what the driver gave for a type into a parameter that equals it exactly.
func MySQLKey(typeName string, cell any) any {
	switch v := cell.(type) {
	case float32:
		return float64(v)
	case time.Time:
		return strings.Replace(mysqlWallTime(v), "T", " ", 1)
	case []byte:
		switch typeName {
		case "DECIMAL":
			return Decimal(v)
		case "BIT":
			return new(big.Int).SetBytes(v).Uint64()
		case "UNSIGNED BIGINT":
			if n, err := strconv.ParseUint(string(v), 10, 64); err == nil {
				return n
			}
		}
	}
	return cell
}
