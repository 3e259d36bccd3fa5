package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/cupel-data/cupel/runtime/internal/lake"
)

var runCommand = command{
	name:     "run",
	operands: "[FILE...]",
	summary:  "load what waits in bronze/, or the named files",
	details: `Files in bronze/ move to archived_bronze/ once loaded, or to errored_bronze/ if they fail.
A named FILE, local or s3://, is never moved. Running it again is always safe.`,
	examples: []string{
		"process run orders/2024-01-15.csv",
		"process run --lake s3://bucket/lake --group sales --min-age 5m",
	},
	flags: func(in *invocation, flags *pflag.FlagSet) action {
		in.selectionFlags(flags)
		in.minAgeFlag(flags)
		return func(ctx context.Context, files []string) error {
			return in.withLake(ctx, files, func(l *lake.Lake) error { return l.Run(ctx, files) })
		}
	},
}
