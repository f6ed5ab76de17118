package queue

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A cronField is one of the five in a spec.
type cronField struct {
	name        string
	first, last int
	// words name the values from first on.
	words []string
}

var cronFields = []cronField{
	{name: "minute", first: 0, last: 59},
	{name: "hour", first: 0, last: 23},
	{name: "day", first: 1, last: 31},
	{name: "month", first: 1, last: 12, words: strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")},
	{name: "weekday", first: 0, last: 7, words: strings.Fields("sun mon tue wed thu fri sat")},
}

var (
	cronShorthands = []string{"@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"}
	// cronItem is *, a value or a range, and then perhaps a step.
	cronItem = regexp.MustCompile(`^(?:[*?]|(\w+)(?:-(\w+))?)(?:/(\d+))?$`)
	// cronExtension is what Quartz and Jenkins add to cron.
	cronExtension = regexp.MustCompile(`(?i)^(\d*L|L-\d+|[a-z]{3}L|\d+W|LW|\w+#\w+|H([(/].*)?)$`)
)

// simplifySpec checks a spec, and rewrites what cron takes but go-cron does not.
func simplifySpec(spec string) (string, error) {
	if slices.Contains(cronShorthands, spec) {
		return spec, nil
	}
	fields := strings.Fields(spec)
	if len(fields) != len(cronFields) {
		return "", errors.New("write five fields (minute hour day month weekday), or @hourly, @daily, @weekly, @monthly or @yearly")
	}
	for i, field := range cronFields {
		var items []string
		for item := range strings.SplitSeq(fields[i], ",") {
			simple, err := field.simplify(item)
			if err != nil {
				return "", fmt.Errorf("its %s has %q, %w", field.name, item, err)
			}
			items = append(items, simple)
		}
		fields[i] = strings.Join(items, ",")
	}
	return strings.Join(fields, " "), nil
}

// simplify gives only the start of a range whose step leads past its end, as in */60.
func (f cronField) simplify(item string) (string, error) {
	if cronExtension.MatchString(item) {
		return "", errors.New("but L, W, # and H are not supported: name the possible days or times, and let the logic choose")
	}
	match := cronItem.FindStringSubmatch(item)
	if match == nil {
		return "", errors.New("which is none of *, 5, 1-5 and */5")
	}
	start, err := f.value(match[1], f.first)
	if err != nil {
		return "", err
	}
	end, err := f.value(match[2], f.last)
	if err != nil {
		return "", err
	}
	if match[3] == "" {
		return item, nil
	}

	step, _ := strconv.Atoi(match[3]) // too many digits give the largest int
	size := end - start + 1
	if end < start { // it wraps around, as 22-2 does
		size += f.last - f.first + 1
	}
	switch {
	case step == 0:
		return "", errors.New("but a step is at least 1")
	case step > f.last-f.first+1:
		// Cron would run */90 every hour, which is never what was meant.
		return "", fmt.Errorf("but a step starts again after %s %d: for a longer interval, use `every`", f.name, f.last)
	case step >= size:
		return strconv.Itoa(start), nil
	}
	return item, nil
}

func (f cronField) value(text string, fallback int) (int, error) {
	if text == "" {
		return fallback, nil
	}
	if i := slices.Index(f.words, strings.ToLower(text)); i >= 0 {
		return f.first + i, nil
	}
	number, err := strconv.Atoi(text)
	if err == nil && number >= f.first && number <= f.last {
		return number, nil
	}
	if f.words != nil {
		return 0, fmt.Errorf("but goes from %d to %d, or from %s to %s", f.first, f.last, f.words[0], f.words[len(f.words)-1])
	}
	return 0, fmt.Errorf("but goes from %d to %d", f.first, f.last)
}
