package cli

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"github.com/cupel-data/cupel/runtime/internal/lake"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
	"github.com/cupel-data/cupel/runtime/internal/stream"
)

var runCommand = command{
	name:     "run",
	operands: "[FILE...]",
	summary:  "load what waits in bronze/ and in streams, or the named files",
	details: `Files in bronze/ move to archived_bronze/ once loaded, or to errored_bronze/ if they fail.
A named FILE, local or s3://, is never moved. Running it again is always safe.
With --watch it goes on until a signal stops it.`,
	examples: []string{
		"process run orders/2024-01-15.csv",
		"process run --lake s3://bucket/lake --group sales --min-age 5m",
		"process run --watch --interval 30s",
	},
	flags: func(in *invocation, flags *pflag.FlagSet) action {
		in.selectionFlags(flags)
		in.minAgeFlag(flags)
		watch, interval := flags.Bool("watch", false, "keep loading what arrives"), defaultInterval
		flags.Var(durationValue{&interval, time.Millisecond}, "interval", "with --watch, rest for `TIME` between rounds")
		return func(ctx context.Context, files []string) error {
			switch {
			case *watch && len(files) > 0:
				return mistake.Errorf("--watch follows bronze/ and streams, and takes no FILE")
			case *watch:
				return in.watch(ctx, interval)
			case flags.Changed("interval"):
				return mistake.Errorf("--interval needs --watch")
			}
			return in.withLake(ctx, files, func(l *lake.Lake) error { return stream.Run(ctx, l, files) })
		}
	},
}
