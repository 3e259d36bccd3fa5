package cli

import "github.com/cupel-data/cupel/runtime/internal/display"

// Short names for what nearly every line of output goes through.
var (
	show, showLines, showJSON = display.Text, display.Lines, display.JSON
	shorten                   = display.Shorten
	byteSize                  = display.Bytes
)
