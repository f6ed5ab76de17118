package intl

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

type zone struct {
	id       string // canonical; "" for a local zone that has no IANA name
	location *time.Location
}

// greenwich is the id of the zones that V8 resolves to UTC, but names as GMT.
const greenwich = "Etc/GMT0"

func (z zone) resolvedID() string {
	if z.id == greenwich {
		return "UTC"
	}
	return z.id
}

// zoneIDs gives the canonical id for each IANA name.
func zoneIDs() map[string]string { return *load[map[string]string]("zones") }

// zones holds the zones that have been loaded, by their names in lower case.
var zones sync.Map

func (r *reader) zone() zone {
	name, ok := r.String("timeZone")
	if !ok {
		return localZone()
	}
	found, err := findZone(name)
	r.fail(err)
	return found
}

// findZone passes only known names to the time package, which would read any file.
func findZone(name string) (zone, error) {
	key := lowerASCII(name)
	if found, ok := zones.Load(key); ok {
		return found.(zone), nil
	}
	for spelling, id := range zoneIDs() {
		if len(spelling) != len(key) || lowerASCII(spelling) != key {
			continue
		}
		// The canonical id comes first, as some systems give an alias its own early history.
		location, err := time.LoadLocation(id)
		if err != nil {
			location, err = time.LoadLocation(spelling)
		}
		if err != nil {
			return zone{}, fmt.Errorf("the time zone %q is not installed (install tzdata, or import time/tzdata)", name)
		}
		zones.Store(key, zone{id, location})
		return zone{id, location}, nil
	}
	return zone{}, fmt.Errorf("the time zone %.60q is not supported (use an IANA name, such as Europe/Paris)", name)
}

// localZone is the zone that Date uses.
func localZone() zone {
	name := time.Local.String()
	if name == "Local" {
		name = systemZone()
	}
	if _, inDatabase, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = inDatabase
	}
	if name == "UTC" {
		return zone{name, time.Local}
	}
	return zone{zoneIDs()[name], time.Local}
}

// systemZone gives the name or path of the zone that the time package calls "Local", if it can tell.
var systemZone = sync.OnceValue(func() string {
	if path, err := os.Readlink("/etc/localtime"); err == nil {
		return path
	}
	now := time.Now()
	_, offset := now.Zone()
	if start, end := now.ZoneBounds(); offset == 0 && start.IsZero() && end.IsZero() {
		return "UTC"
	}
	return ""
})

// zoneNames is how a locale writes zones.
type zoneNames struct {
	Short, Long []string // "" where the locale has no name, and writes the offset

	Ahead, Behind, Separator string // such as "GMT+", "GMT-" and ":"
	ShortZero, LongZero      string
}

// A period is a part of a zone's history in which each offset has one name.
type period struct {
	From  int64
	Names map[int]int // from an offset in seconds to an index of zoneNames
}

func (z zone) name(t time.Time, style string, names *zoneNames) (string, error) {
	_, offset := t.Zone()
	long := strings.HasPrefix(style, "long")
	if strings.HasSuffix(style, "Offset") {
		return names.offset(offset, long), nil
	}
	i, ok := z.periodAt(t).Names[offset]
	switch {
	case !ok:
		return "", fmt.Errorf("the name of the time zone %s in %d is not supported (use timeZoneName: %q)",
			cmp.Or(z.id, "of this machine"), t.Year(), style+"Offset")
	case long:
		return cmp.Or(names.Long[i], names.offset(offset, long)), nil
	}
	return cmp.Or(names.Short[i], names.offset(offset, long)), nil
}

func (z zone) periodAt(t time.Time) (found period) {
	for i, p := range (*load[map[string][]period]("zone-periods"))[z.id] {
		if i == 0 || p.From <= t.Unix() {
			found = p
		}
	}
	return found
}

func (n *zoneNames) offset(seconds int, long bool) string {
	text, zero, hourWidth := n.Ahead, n.ShortZero, 1
	if long {
		zero, hourWidth = n.LongZero, 2
	}
	if seconds == 0 {
		return zero
	}
	if seconds < 0 {
		text, seconds = n.Behind, -seconds
	}
	text += padded(seconds/3600, hourWidth)
	if long || seconds%3600 != 0 {
		text += n.Separator + padded(seconds/60%60, 2)
	}
	if seconds%60 != 0 {
		text += n.Separator + padded(seconds%60, 2)
	}
	return text
}
