package value

import (
	"math/big"
	"regexp"
	"strings"
	"time"
)

var (
	numberText = regexp.MustCompile(`^ *[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)? *$`)
	dateText   = regexp.MustCompile(`^ *\d{4}-(0?\d|1[0-2])-([0-2]?\d|3[01])([T ]([01]?\d|2[0-3])(:[0-5]?\d){1,2}(\.\d+)?(Z|\+00:00)?)? *$`)
	clockText  = regexp.MustCompile(`^ *-?\d{1,3}(:[0-5]?\d){1,2}(\.\d+)? *$`)
)

// MySQLExpects says what a column of the type needs, if MySQL would compare it with only a part of
// the parameter, as it takes "3O7" for 3. Otherwise it gives "".
func MySQLExpects(typeName string, param any) string {
	text, _ := param.(string)
	var fits bool
	var expected string
	switch strings.TrimPrefix(typeName, "UNSIGNED ") {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT", "DECIMAL", "FLOAT", "DOUBLE", "BIT", "YEAR":
		fits, expected = isNumber(param) || numberText.MatchString(text), "a number"
	case "DATE", "DATETIME", "TIMESTAMP":
		_, isTime := param.(time.Time)
		fits, expected = isTime || dateText.MatchString(text), `a Date, or text like "2027-03-28" or "2027-03-28 02:30:00"`
	case "TIME":
		fits, expected = clockText.MatchString(text), `text like "02:30:00"`
	}
	if fits || param == nil {
		return ""
	}
	return expected
}

func isNumber(param any) bool {
	switch param.(type) {
	case int64, float64, bool, *big.Int:
		return true
	default:
		return false
	}
}
