package emit_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cupel-data/cupel/internal/testenv"
)

const (
	cupel = "github.com/cupel-data/cupel"
	// A path under Cupel's lets the module import package mappertest.
	modulePath = cupel + "/scratch"
)

// module is a user's module that holds a generated package and depends on this checkout.
type module struct {
	t   testing.TB
	dir string
}

func newModule(t testing.TB, generated map[string][]byte) module {
	t.Helper()
	m := module{t, t.TempDir()}
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(testenv.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	goMod := bytes.Replace(read("go.mod"), []byte("module "+cupel), []byte("module "+modulePath), 1)
	goMod = fmt.Appendf(goMod, "\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", cupel, testenv.Root())
	write(t, filepath.Join(m.dir, "go.mod"), goMod)
	write(t, filepath.Join(m.dir, "go.sum"), read("go.sum"))
	for name, content := range generated {
		write(t, filepath.Join(m.dir, "generated", name), content)
	}
	return m
}

func (m module) try(args ...string) (string, error) {
	cmd := exec.CommandContext(m.t.Context(), testenv.Program(m.t, "go"), args...)
	cmd.Dir, cmd.Env = m.dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (m module) run(args ...string) string {
	m.t.Helper()
	out, err := m.try(args...)
	if err != nil {
		m.t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func TestVersionSkewDoesNotCompile(t *testing.T) {
	_, files := generate(t, nil)
	registry := string(files["registry.go"])
	newModule(t, files).run("build", "./generated")
	for revision, cure := range map[string]string{"0": "Regenerate", "99": "UpgradeCupel"} {
		skewed := strings.NewReplacer("(1 - ", "("+revision+" - ", " - 1)", " - "+revision+")").Replace(registry)
		out, err := newModule(t, map[string][]byte{"registry.go": []byte(skewed)}).try("build", "./generated")
		if err == nil || !strings.Contains(out, cure) {
			t.Errorf("revision %s: want an error that names %s, got %v\n%s", revision, cure, err, out)
		}
	}
}
