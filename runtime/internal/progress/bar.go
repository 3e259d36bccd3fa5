package progress

import (
	"fmt"
	"path"
	"strings"

	"github.com/cupel-data/cupel/runtime/internal/display"
)

// Percent never says 100, since files that have been read are still to be published.
func (r Reading) Percent() int { return min(int(100*r.Share), 99) }

// Bar draws the reading in at most so many columns, or returns "" when nothing is under way. As room runs out it gives
// up the name, then the bar, and then figures from the right.
func (r Reading) Bar(columns int) string {
	if !r.Busy {
		return ""
	}
	var figures []string
	if r.Share >= 0 {
		figures = append(figures, fmt.Sprintf("%2d%%", r.Percent()))
	}
	if r.Share >= 1 {
		figures = append(figures, "finishing")
	} else if r.Left >= 0 {
		figures = append(figures, display.Duration(r.Left)+" left")
	}
	figures = append(figures, display.Compact(float64(r.Records))+" rows", display.Compact(float64(int64(r.PerSecond)))+" rows/s")
	if r.Pieces > 1 {
		figures = append(figures, fmt.Sprintf("%d/%d", r.PiecesDone, r.Pieces))
	}
	for len(figures) > 0 && len(strings.Join(figures, "  ")) > columns {
		figures = figures[:len(figures)-1]
	}
	line := strings.Join(figures, "  ")

	const cells = 20
	if r.Share >= 0 && len(line)+len("[] ")+cells <= columns {
		line = fmt.Sprintf("[%-*s] %s", cells, strings.Repeat("=", r.Percent()*cells/100)+">", line)
	}
	name := []rune(display.Text(path.Base(r.Name)))
	const leastName = 8
	for keep := len(name); r.Name != "" && keep >= min(leastName, len(name)); keep-- {
		if whole := line + "  " + display.Shorten(string(name), keep); display.Width(whole) <= columns {
			return whole
		}
	}
	return line
}
