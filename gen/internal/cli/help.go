package cli

import (
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cupel-data/cupel/gen/internal/scaffold"
	"github.com/cupel-data/cupel/internal/cmdline"
)

const overviewEnd = `Examples:
  modelgen init
  modelgen infer orders.csv > models/orders.yaml
  go generate ./... && go run ./cmd/process run orders.csv

Exit status:
  0  done
  1  a file could not be read or written, or generated code is stale
  2  wrong usage, or a mistake in a model

` + "`modelgen COMMAND --help` tells more.\n"

// printOverview lists the commands, and the flags of the default one.
func printOverview(w io.Writer, flags *pflag.FlagSet) error {
	var text strings.Builder
	all := commands()
	text.WriteString("modelgen compiles models, which describe feeds in YAML, into Go.\n\n")
	fmt.Fprintf(&text, "Usage:\n  modelgen [COMMAND] [flags]\n\nCommands (%s is the default):\n", all[0].name)
	for _, c := range all {
		fmt.Fprintf(&text, "  %-24s %s\n", c.name+" "+c.operands, c.summary)
	}
	fmt.Fprintf(&text, "\nFlags of %s:\n%s\n%s", all[0].name, cmdline.FlagUsages(flags), overviewEnd)
	_, err := io.WriteString(w, text.String())
	return err
}

func (c command) printHelp(w io.Writer, flags *pflag.FlagSet) error {
	var text strings.Builder
	fmt.Fprintf(&text, "modelgen %s: %s\n\nUsage:\n  %s [flags]\n", c.name, c.summary,
		strings.TrimSpace("modelgen "+c.name+" "+c.operands))
	if c.details != "" {
		fmt.Fprintf(&text, "\n%s\n", c.details)
	}
	fmt.Fprintf(&text, "\nExamples:\n  %s\n\nFlags:\n%s", strings.Join(c.examples, "\n  "), cmdline.FlagUsages(flags))
	_, err := io.WriteString(w, text.String())
	return err
}

func printVersion(w io.Writer) error {
	_, err := fmt.Fprintf(w, "modelgen (Cupel %s, %s %s/%s)\n",
		scaffold.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
