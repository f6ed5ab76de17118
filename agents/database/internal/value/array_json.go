package value

import (
	"fmt"
	"math"
	"time"
)

// ArrayAsJSON writes an array parameter as JSON. It refuses an element that would become another value.
func ArrayAsJSON(array []any) (string, error) {
	exact, err := exactJSON(array)
	if err != nil {
		return "", err
	}
	text, err := JSON(exact)
	return string(text), err
}

func exactJSON(value any) (_ any, err error) {
	const inexact = "is an array with %s, which JSON cannot hold"
	switch v := value.(type) {
	case time.Time:
		return v.UTC().Format(isoLayout), nil
	case []byte:
		return nil, fmt.Errorf(inexact, "a Uint8Array")
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf(inexact, floatName(v))
		}
	case []any:
		elements := make([]any, len(v))
		for i := range v {
			if elements[i], err = exactJSON(v[i]); err != nil {
				return nil, err
			}
		}
		return elements, nil
	}
	return value, nil
}
