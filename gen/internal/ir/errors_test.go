package ir

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cupel-data/cupel/gen/internal/spec"
)

var update = flag.Bool("update", false, "rewrite the expected messages")

// Each archive holds a models directory and then, as the file "want", all that is reported about it.
func TestErrors(t *testing.T) {
	for path, archive := range errorCases(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			_, err := load(files)
			if !errors.As(err, new(spec.Diagnostics)) {
				t.Fatalf("got %v, want mistakes", err)
			}
			got := err.Error() + "\n"
			if *update {
				archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want" })
				archive.Files = append(archive.Files, txtar.File{Name: "want", Data: []byte(got)})
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(files["want"], got); diff != "" {
				t.Errorf("messages differ (-want +got); if that is intended, run with -update:\n%s", diff)
			}
		})
	}
}

func errorCases(t testing.TB) map[string]*txtar.Archive {
	paths, err := filepath.Glob("testdata/errors/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	archives := map[string]*txtar.Archive{}
	for _, path := range paths {
		if archives[path], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return archives
}
