// Package terminal knows whether a person is watching a stream, and keeps a line of status below what they are shown.
package terminal

import (
	"io"
	"os"
	"runtime"

	"golang.org/x/term"

	"github.com/cupel-data/cupel/runtime/internal/display"
)

// Is reports whether w is a terminal.
func Is(w io.Writer) bool {
	if wrapped, ok := w.(above); ok {
		w = wrapped.w
	}
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Capable reports whether w is a terminal that can do more than print lines.
func Capable(w io.Writer) bool { return Is(w) && os.Getenv("TERM") != "dumb" }

// Palette returns the colours for w: those of a terminal, unless NO_COLOR or CLICOLOR_FORCE says otherwise.
func Palette(w io.Writer) display.Palette {
	switch force := os.Getenv("CLICOLOR_FORCE"); {
	case os.Getenv("NO_COLOR") != "":
		return false
	case force != "" && force != "0":
		return true
	case runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == "":
		return false // the old console prints the codes
	}
	return display.Palette(Capable(w))
}
