package sqlfn

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/cupel-data/cupel/runtime/impl/scalar"
)

// shortZones are the abbreviations that Java accepts.
//
//nolint:misspell // ECT is one of them
var shortZones = map[string]string{
	"Z": "UTC", "UT": "UTC", "EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
	"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata",
	"JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland",
	"PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles",
	"SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
}

// zoneCache spares a row the work of loading a zone, or of failing to. The names come from data, so it is bounded.
var zoneCache struct {
	sync.RWMutex
	byName map[string]*scalar.Zone
}

const (
	zoneCacheSize   = 4096
	longestZoneName = 64
)

// findZone reads a zone's name as Spark does.
func findZone(name string) (*scalar.Zone, bool) {
	if name == "Z" || name == "UTC" {
		return scalar.UTC, true
	}
	if name == "" || len(name) > longestZoneName {
		return nil, false
	}
	zoneCache.RLock()
	zone, known := zoneCache.byName[name]
	zoneCache.RUnlock()
	if !known {
		name = strings.Clone(name)
		zone = loadZone(name)
		zoneCache.Lock()
		if zoneCache.byName == nil || len(zoneCache.byName) == zoneCacheSize {
			zoneCache.byName = map[string]*scalar.Zone{}
		}
		zoneCache.byName[name] = zone
		zoneCache.Unlock()
	}
	return zone, zone != nil
}

func loadZone(name string) *scalar.Zone {
	if long, ok := shortZones[name]; ok {
		name = long
	}
	if sign := strings.IndexAny(name, "+-"); sign >= 0 {
		if prefix := name[:sign]; prefix == "" || prefix == "UTC" || prefix == "GMT" || prefix == "UT" {
			seconds, ok := zoneOffset(name[sign+1:])
			if !ok {
				return nil
			}
			name = fmt.Sprintf("%c%02d:%02d", name[sign], seconds/3600, seconds/60%60)
			if seconds%60 != 0 {
				name += fmt.Sprintf(":%02d", seconds%60)
			}
			zone, _ := scalar.LoadZone(name)
			return zone
		}
	}
	// Only the database's own spellings will do here, whereas scalar also takes the likes of z and utc.
	if _, err := time.LoadLocation(name); err != nil || strings.ContainsAny(name, " .\\") || strings.Contains(name, "//") {
		return nil
	}
	zone, _ := scalar.LoadZone(mergedName(name))
	return zone
}

// zoneOffset reads h, hh, h:m, hhmm, h:mm:ss or hhmmss.
func zoneOffset(s string) (seconds int, ok bool) {
	parts := strings.Split(s, ":")
	if len(parts) == 1 && (len(s) == 4 || len(s) == 6) {
		parts = []string{s[:2], s[2:4], s[4:]}[:len(s)/2]
	}
	if len(parts) > 3 {
		return 0, false
	}
	for i, part := range parts {
		least := 1
		if i > 0 && len(parts) == 3 {
			least = 2
		}
		value, ok := number(&part, least, 2)
		if !ok || part != "" || value > 59 {
			return 0, false
		}
		seconds += value * [...]int{3600, 60, 1}[i]
	}
	return seconds, seconds <= 18*3600
}

// LoadZone returns the zone that a constant names.
func LoadZone(name string) (*scalar.Zone, error) {
	if zone, ok := findZone(name); ok {
		return zone, nil
	}
	return nil, fmt.Errorf("unknown time zone %q: use a name such as Europe/Copenhagen, or an offset such as +01:00", name)
}

// MustZone is LoadZone for a name that the generator has checked.
func MustZone(name string) *scalar.Zone { return must(LoadZone(name)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic("cupel: run go generate again: " + err.Error())
	}
	return value
}

// Zone returns the zone that a value names.
func (e *Env) Zone(name string) *scalar.Zone {
	zone, ok := findZone(name)
	if !ok {
		e.fail("unknown time zone ", e.quote(name))
		return scalar.UTC
	}
	return zone
}

// zoneReach keeps a time within the range that zones are defined for; their offsets do not matter so far out.
const zoneReach = 1 << 61

// FromUTC is from_utc_timestamp.
func (e *Env) FromUTC(micros int64, zone *scalar.Zone) int64 {
	at := min(max(micros, -zoneReach), zoneReach)
	return e.Add(micros, zone.ToLocal(at)-at)
}

// ToUTC is to_utc_timestamp. A local time that is skipped or repeated takes the offset from before the change.
func (e *Env) ToUTC(local int64, zone *scalar.Zone) int64 {
	at := min(max(local, -zoneReach), zoneReach)
	earliest, _, _ := zone.ToUTC(at)
	return e.Add(local, earliest-at)
}
