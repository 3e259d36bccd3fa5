package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cupel-data/cupel/gen/internal/spec"
)

func completionCommand() command {
	return command{
		name:     "completion",
		operands: "SHELL",
		summary:  "print a completion script for bash, zsh or fish",
		examples: []string{
			"source <(modelgen completion bash)", "source <(modelgen completion zsh)", "modelgen completion fish | source",
		},
		define: func(*pflag.FlagSet) func(call) error { return printCompletion },
	}
}

func printCompletion(c call) error {
	scripts := map[string]func() string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}
	shells := slices.Sorted(maps.Keys(scripts))
	if len(c.args) != 1 {
		return usagef("completion takes one shell: %s", spec.Alternatives(shells))
	}
	script, ok := scripts[c.args[0]]
	if !ok {
		return usagef("there is no completion for %q: name %s", c.args[0], spec.Alternatives(shells))
	}
	_, err := io.WriteString(c.stdout, script())
	return err
}

func (c command) flagNames() []string {
	flags, names := c.newFlags(), []string{"help"}
	c.define(flags)
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}

// bashCompletion offers commands and flags, and leaves any other word to the shell, which offers files.
func bashCompletion() string {
	var cases strings.Builder
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
		fmt.Fprintf(&cases, "      %s) offers='--%s' ;;\n", c.name, strings.Join(c.flagNames(), " --"))
	}
	return fmt.Sprintf(`_modelgen() {
  local word=${COMP_WORDS[COMP_CWORD]} offers=
  if [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
%s      *) offers='--version --%s' ;;
    esac
  elif [[ $COMP_CWORD == 1 ]]; then
    offers='%s'
  fi
  COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _modelgen modelgen
`, &cases, strings.Join(commands()[0].flagNames(), " --"), strings.Join(names, " "))
}

func zshCompletion() string {
	return "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion()
}

func fishCompletion() string {
	var script strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&script, "complete -c modelgen -f -n __fish_use_subcommand -a %s -d %q\n", c.name, c.summary)
		for _, name := range c.flagNames() {
			fmt.Fprintf(&script, "complete -c modelgen -n '__fish_seen_subcommand_from %s' -l %s\n", c.name, name)
		}
	}
	return script.String()
}
