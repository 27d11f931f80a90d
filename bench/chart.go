package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// chart draws each entry's ratio to its peer, on a log scale. It has its own
// background, so it reads on a page of either colour.
func chart(entries []entry) string {
	const (
		one      = 400.0 // where 1x is
		doubling = 90.0  // the width of a factor of two
		step     = 24
	)
	var bars strings.Builder
	y := 48
	for _, e := range entries {
		if len(e.Sides) < 2 || e.Sides[1].Ratio == 0 {
			continue
		}
		ratio := e.Sides[1].Ratio
		width := doubling * min(3, max(-2, math.Log2(ratio)))
		fmt.Fprintf(&bars, `<text x="16" y="%d">%s</text>`, y+13, html.EscapeString(e.Name))
		fmt.Fprintf(&bars, `<rect class="bar" x="%.0f" y="%d" width="%.0f" height="16"/>`, one+min(0, width), y, math.Abs(width))
		fmt.Fprintf(&bars, `<text x="%.0f" y="%d" font-weight="bold">%.2fx</text>`+"\n", one+max(0, width)+6, y+13, ratio)
		y += step
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 %[1]d" width="740" font-family="system-ui, sans-serif" font-size="13">
<style>
.back{fill:#fff}text{fill:#1f2328}.bar{fill:#c6302b}line{stroke:#848d97}
@media (prefers-color-scheme:dark){.back{fill:#0d1117}text{fill:#e6edf3}.bar{fill:#f47067}}
</style>
<rect class="back" width="740" height="%[1]d" rx="6"/>
<text x="16" y="26" font-size="15" font-weight="bold">redkit's speed over its peer's, by processes x callers (log scale)</text>
%[2]s<line x1="%[3]v" x2="%[3]v" y1="42" y2="%[4]d"/><text x="%[3]v" y="%[4]d" dy="15" text-anchor="middle">1x</text>
</svg>
`, y+28, bars.String(), one, y)
}
