package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/pflag"
)

var checkCommand = command{
	name:    "check",
	summary: "fail, with a diff, when the generated code is stale",
	details: "It writes nothing. The diff is what `go generate ./...` would change, and the exit status is 1 if there " +
		"is one.",
	examples: []string{"modelgen check", "modelgen check --json"},
	define:   defineCheck,
}

// staleFile is a file that generating would change.
type staleFile struct {
	Path string `json:"path"`
	// State is changed, missing or orphaned.
	State string `json:"state"`
	Diff  string `json:"diff"`
}

func defineCheck(flags *pflag.FlagSet) func(call) error {
	p, asJSON := defineProject(flags), defineJSON(flags)
	return func(c call) error {
		if len(c.args) > 0 {
			return usagef("check takes no arguments, and got %q: to try a data file, use process check", c.args[0])
		}
		stale, err := p.staleFiles()
		if err != nil {
			return err
		}
		for _, file := range stale {
			if *asJSON {
				err = printJSON(c.stdout, file)
			} else {
				_, err = fmt.Fprint(c.stdout, file.Diff)
			}
			if err != nil {
				return err
			}
		}
		if len(stale) > 0 {
			return fmt.Errorf("%s is stale in %d of its files: run go generate ./...", p.outDir, len(stale)) //nolint:staticcheck // the dots are a pattern
		}
		return nil
	}
}

func (p *project) staleFiles() (stale []staleFile, err error) {
	models, err := p.models()
	if err != nil {
		return nil, err
	}
	changes, err := p.changes(models)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		file := staleFile{Path: filepath.ToSlash(change.path), State: "changed"}
		before, after := file.Path, file.Path
		old, err := os.ReadFile(change.path)
		// Git may check text out with the line ends of Windows.
		old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n"))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			file.State, before = "missing", "/dev/null"
		case err != nil:
			return nil, err
		case change.content == nil:
			file.State, after = "orphaned", "/dev/null"
		case bytes.Equal(old, change.content):
			continue
		}
		file.Diff = string(diff.Diff(before, old, after, change.content))
		stale = append(stale, file)
	}
	return stale, nil
}
