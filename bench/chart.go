package main

import (
	"bytes"
	"fmt"
	"html"
	"slices"
)

// A finding is a scenario's results.
type finding struct {
	scenario
	results []result
}

// drawChart returns an SVG with a group of bars for each finding. Each group has its own scale, since only the ratios
// within one run mean anything.
func drawChart(findings []finding) []byte {
	const width, labels, longest, barStep, titleStep = 720, 80, 500, 20, 34
	var body bytes.Buffer
	y := 0
	for _, f := range findings {
		y += titleStep
		fmt.Fprintf(&body, `<text x="16" y="%d" font-weight="600">%s</text>`+"\n", y-8, html.EscapeString(f.name+": "+f.about))
		slowest := slices.MaxFunc(f.results, func(a, b result) int { return int(a.median() - b.median()) })
		for i, r := range f.results {
			colour, label := "#0969da", fmt.Sprintf("%.2f s", r.median().Seconds())
			if i > 0 {
				colour, label = "#afb8c1", label+fmt.Sprintf(" (%.1fx)", r.ratioTo(&f.results[0]))
			}
			length := int(longest * r.ratioTo(&slowest))
			fmt.Fprintf(&body, `<text x="16" y="%d">%s</text><rect x="%d" y="%d" width="%d" height="15" rx="2" fill="%s"/>`,
				y+12, html.EscapeString(r.name), labels, y, length, colour)
			fmt.Fprintf(&body, `<text x="%d" y="%d">%s</text>`+"\n", labels+length+8, y+12, label)
			y += barStep
		}
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">
<title>Wall time of the whole process; shorter is better</title>
<rect width="100%%" height="100%%" rx="6" fill="#fff"/>
%s</svg>
`, width, y+12, &body)
}
