package cli

import (
	"io"

	"github.com/spf13/pflag"

	"github.com/cupel-data/cupel/internal/cmdline"
)

func completionCommand() command {
	return command{
		name:     "completion",
		operands: "SHELL",
		summary:  "print a completion script for bash, zsh or fish",
		examples: cmdline.CompletionExamples("modelgen"),
		define:   func(*pflag.FlagSet) func(call) error { return printCompletion },
	}
}

func printCompletion(c call) error {
	program := cmdline.Program{Name: "modelgen"}
	operands := map[string][]string{"completion": cmdline.Shells}
	for _, c := range commands() {
		flags := c.newFlags()
		c.define(flags)
		flags.Bool("version", false, "print the version")
		program.Commands = append(program.Commands, cmdline.Command{Name: c.name, Summary: c.summary, Flags: flags, Operands: operands[c.name]})
	}
	program.Flags = program.Commands[0].Flags
	script, err := program.Completion(c.args)
	if err != nil {
		return usageError{err}
	}
	_, err = io.WriteString(c.stdout, script)
	return err
}
