package scalar

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestCalendarAgreesWithTime(t *testing.T) {
	r := seeded()
	for range 100_000 {
		days := pick(r, r.Int32N(100_000)-50_000, int32(r.Uint32()), math.MinInt32, math.MaxInt32)
		want := time.Unix(int64(days)*SecondsPerDay, 0).UTC()
		y, m, d := CivilFromDays(days)
		if y != want.Year() || m != int(want.Month()) || d != want.Day() || DaysFromCivil(y, m, d) != days ||
			Weekday(days) != int(want.Weekday()) || DaysInMonth(y, m) != want.AddDate(0, 1, 1-d).AddDate(0, 0, -1).Day() {
			t.Fatalf("day %d is %d-%d-%d, want %v", days, y, m, d, want)
		}
		micros := minEpoch + r.Int64N(MaxEpoch-minEpoch)
		micros -= micros % pick[int64](r, 1, 1000, MicrosPerSecond)
		if got, want := string(AppendTimestamp(nil, micros)), time.UnixMicro(micros).UTC().Format(time.RFC3339Nano); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

// Between them these have negative and half-hour summer time, a skipped day, and changes listed until the 2080s.
var awkwardZones = []string{
	"Europe/Copenhagen", "America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kolkata",
	"Africa/Casablanca", "Asia/Gaza", "America/Nuuk", "America/Santiago", "Asia/Manila", "Antarctica/Troll", "Etc/GMT+5",
}

func TestZonesAgreeWithTime(t *testing.T) {
	r := seeded()
	for _, name := range awkwardZones {
		zone, err := LoadZone(name)
		if err != nil {
			t.Fatal(err)
		}
		location, _ := time.LoadLocation(name)
		offsetAt := func(micros int64) int64 {
			_, seconds := time.UnixMicro(micros).In(location).Zone()
			return int64(seconds) * MicrosPerSecond
		}
		for range 6000 {
			at := time.Date(pick(r, 1830+r.IntN(300), 1+r.IntN(9999), 2599+r.IntN(2)), 1, r.IntN(366), 0, 0, 0, 0, location)
			if _, end := at.ZoneBounds(); !end.IsZero() && r.IntN(4) > 0 {
				at = end
			}
			utc := at.UnixMicro() + r.Int64N(9)*1800e6 - 7200e6 - r.Int64N(2)
			if got, want := zone.ToLocal(utc), utc+offsetAt(utc); got != want {
				t.Fatalf("%s at %d shows %d, want %d", name, utc, got, want)
			}

			local := utc + offsetAt(at.UnixMicro())
			before, after := offsetAt(local-2*MicrosPerDay), offsetAt(local+2*MicrosPerDay)
			want := slices.DeleteFunc(slices.Compact([]int64{local - before, local - after}), func(instant int64) bool {
				return instant+offsetAt(instant) != local
			})
			earliest, latest, count := zone.ToUTC(local)
			if count != len(want) || count > 0 && (earliest != want[0] || latest != want[count-1]) ||
				count == 0 && earliest != local-before {
				t.Fatalf("%s shows %d at %d and %d (%d times), want %d", name, local, earliest, latest, count, want)
			}
			if s := zone.steadyAround(local); s.has(local) && (count != 1 || local-s.offset != earliest) {
				t.Fatalf("%s is not steady at %d", name, local)
			}
		}
	}
}

func TestZoneNames(t *testing.T) {
	for name, minutes := range map[string]int64{"": 0, "UTC": 0, "Z": 0, "+05:30": 330, "UTC-5": -300, "GMT+0100": 60} {
		if zone, err := LoadZone(name); err != nil || zone.ToLocal(0) != minutes*60e6 {
			t.Errorf("%q: got %v, %v", name, zone, err)
		}
	}
	for _, name := range []string{"Local", "localtime", "Europe/Atlantis", "Europe", "../UTC", "+19:00", "+01:60"} {
		if _, err := LoadZone(name); err == nil {
			t.Errorf("%q was loaded", name)
		}
	}
}
