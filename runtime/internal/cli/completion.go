package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/cupel-data/cupel/internal/cmdline"
	"github.com/cupel-data/cupel/runtime/internal/mistake"
	"github.com/cupel-data/cupel/runtime/internal/registry"
)

var completionCommand = command{
	name:     "completion",
	operands: "SHELL",
	summary:  "print a completion script for bash, zsh or fish",
	details:  "The script knows this program's models and groups, so load it afresh in each new shell.",
	examples: cmdline.CompletionExamples("process"),
	flags: func(in *invocation, _ *pflag.FlagSet) action {
		return func(_ context.Context, operands []string) error {
			script, err := in.program().Completion(operands)
			if err != nil {
				return mistake.Of(err)
			}
			_, err = io.WriteString(in.stdout, script)
			return err
		}
	},
}

func (in *invocation) program() cmdline.Program {
	scratch := &invocation{models: in.models} // since declaring a flag resets its value
	p := cmdline.Program{Name: "process", Flags: scratch.sharedFlags(), Values: map[string][]string{"stage": allStages}}
	for _, model := range registry.Models(in.models) {
		p.Values["model"] = append(p.Values["model"], model.Name)
		if !slices.Contains(p.Values["group"], model.Group) {
			p.Values["group"] = append(p.Values["group"], model.Group)
		}
	}
	operands := map[string][]string{"RUN": {"last"}, "[RUN]": {"last"}, "SHELL": cmdline.Shells}
	for _, c := range in.commands {
		flags := newFlagSet()
		c.flags(scratch, flags)
		flags.AddFlagSet(p.Flags)
		p.Commands = append(p.Commands, cmdline.Command{Name: c.name, Summary: c.summary, Flags: flags, Operands: operands[c.operands]})
	}
	return p
}
