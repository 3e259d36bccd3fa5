// Package jobs has the code of the benchmark's jobs.
package jobs

import (
	"context"

	"github.com/cupel-data/cupel/bench/generated"
	"github.com/cupel-data/cupel/runtime/record"
)

// Vessels is vessels.sql in Go.
func Vessels(_ context.Context, in generated.BenchVesselsGoInputs, emit func(generated.BenchVesselsGo) error) error {
	type key struct {
		dt   record.Date
		mmsi int64
	}
	days := map[key]*generated.BenchVesselsGo{}
	for p := range in.Ais {
		day := days[key{p.Dt.Value, p.Mmsi}]
		if day == nil {
			day = &generated.BenchVesselsGo{Dt: p.Dt.Value, Mmsi: p.Mmsi}
			days[key{day.Dt, day.Mmsi}] = day
		}
		day.Positions++
		if speed := p.SpeedOverGround; speed.Valid && (!day.TopSpeed.Valid || speed.Value > day.TopSpeed.Value) {
			day.TopSpeed = speed
		}
	}
	for _, day := range days {
		if err := emit(*day); err != nil {
			return err
		}
	}
	return nil
}

// Track emits a row for each that it reads, and keeps none.
func Track(_ context.Context, in generated.BenchTrackInputs, emit func(generated.BenchTrack) error) error {
	for p := range in.Ais {
		row := generated.BenchTrack{Timestamp: p.Timestamp, Mmsi: p.Mmsi, Latitude: p.Latitude, Longitude: p.Longitude}
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}
