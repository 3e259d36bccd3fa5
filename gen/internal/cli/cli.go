// Package cli is the modelgen command: its subcommands, their flags, and the exit status.
package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cupel-data/cupel/gen/internal/spec"
)

// The exit statuses.
const (
	exitDone    = 0
	exitFailed  = 1
	exitMistake = 2 // in the usage, or in a model
)

// command is one subcommand.
type command struct {
	name    string
	summary string
	// define declares the command's flags, and returns what to run once they are parsed.
	define func(flags *pflag.FlagSet) func(call) error
}

// commands lists the subcommands. The first is the default.
var commands = []command{
	{"generate", "compile the models into a Go package", defineGenerate},
}

// call is what a command runs with.
type call struct {
	args           []string
	stdout, stderr io.Writer
}

// usageError is a mistake in how modelgen was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs modelgen with the arguments after the program's name, and returns its exit status.
func Run(args []string, stdout, stderr io.Writer) int {
	err := dispatch(call{args: args, stdout: stdout, stderr: stderr})
	if err == nil {
		return exitDone
	}
	if mistakes, ok := errors.AsType[spec.Diagnostics](err); ok {
		fmt.Fprintln(stderr, mistakes.Error())
		return exitMistake
	}
	fmt.Fprintln(stderr, "modelgen:", err)
	if errors.As(err, new(usageError)) {
		return exitMistake
	}
	return exitFailed
}

func dispatch(c call) error {
	if len(c.args) > 0 && c.args[0] == "help" {
		c.args = slices.Concat(c.args[1:], []string{"--help"})
	}
	chosen := commands[0]
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0], "-") {
		var err error
		if chosen, err = findCommand(c.args[0]); err != nil {
			return err
		}
		c.args = c.args[1:]
	}
	flags := pflag.NewFlagSet("modelgen "+chosen.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	run := chosen.define(flags)
	switch err := flags.Parse(c.args); {
	case errors.Is(err, pflag.ErrHelp):
		printHelp(c.stdout, chosen, flags)
		return nil
	case err != nil:
		return flagError(err, flags)
	}
	c.args = flags.Args()
	return run(c)
}

func findCommand(name string) (command, error) {
	var names []string
	for _, c := range commands {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	return command{}, usagef("unknown command %q%s", name, suggestOrHelp(name, names))
}

func flagError(err error, flags *pflag.FlagSet) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError{err}
	}
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	typed := unknown.GetSpecifiedName()
	if group := unknown.GetSpecifiedShortnames(); group != "" { // as in -out, which Go's own flags allow
		typed = group
	}
	return usagef("%v%s", err, suggestOrHelp("--"+typed, names))
}

func suggestOrHelp(word string, candidates []string) string {
	if suggestion := spec.DidYouMean(word, candidates); suggestion != "" {
		return suggestion
	}
	return "; see modelgen --help"
}

func printHelp(w io.Writer, chosen command, flags *pflag.FlagSet) {
	fmt.Fprintf(w, "Usage: modelgen [command] [flags]\n\nCommands (%s is the default):\n", commands[0].name)
	for _, c := range commands {
		fmt.Fprintf(w, "  %-10s %s\n", c.name, c.summary)
	}
	fmt.Fprintf(w, "\nFlags of %s:\n%s", chosen.name, flags.FlagUsages())
}
