package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// A wideResult is one call in one case. Its speeds are calls a second.
type wideResult struct {
	call, in         string
	alone            bool
	own, plain, base float64
	growth           float64 // its items over the base case's
	script           float64 // milliseconds of redkit's longest
	err              error
}

func (r wideResult) ratio() float64 { return r.own / r.plain }

func (r wideResult) slow() bool {
	return r.ratio() < 0.6 || !r.alone && r.ratio() < 1 || r.faults() != ""
}

// faults says what is wrong apart from the ratio.
func (r wideResult) faults() (text string) {
	if r.err != nil {
		return " (**failed**)"
	}
	if r.base > 0 && r.own < math.Pow(0.7, math.Log10(r.growth))*r.base {
		text += fmt.Sprintf(" (%.2fx its base speed)", r.own/r.base)
	}
	if r.script > 10 {
		text += fmt.Sprintf(" (a script of %.0f ms)", r.script)
	}
	return text
}

func (r wideResult) brief() string {
	if r.err != nil {
		return r.in + r.faults()
	}
	return fmt.Sprintf("%s %.2fx%s", r.in, r.ratio(), r.faults())
}

func (r wideResult) String() string {
	if r.err != nil {
		return fmt.Sprintf("%-44s failed: %v", r.call+"/"+r.in, r.err)
	}
	line := fmt.Sprintf("%-44s %8.0f/s  plain %7.0f/s %6.2fx%s", r.call+"/"+r.in, r.own, r.plain, r.ratio(), r.faults())
	if r.slow() {
		line += "  SLOW"
	}
	return line
}

type wideResults []wideResult

// report counts the pairs, and lists the slow ones in Markdown, by reason.
func (all wideResults) report() string {
	calls, groups, slow := map[string]bool{}, make([]map[string][]string, len(reasons)), 0
	for _, r := range all {
		if calls[r.call] = true; !r.slow() {
			continue
		}
		slow++
		i := slices.IndexFunc(reasons, func(why reason) bool { return why.pairs.MatchString(r.call + "/" + r.in) })
		// Nothing excuses a failure or a long script.
		if r.err != nil || r.script > 10 {
			i = len(reasons) - 1
		}
		if groups[i] == nil {
			groups[i] = map[string][]string{}
		}
		groups[i][r.call] = append(groups[i][r.call], r.brief())
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Pairs timed: %d, of %d calls. Slow: %d.\n", len(all), len(calls), slow)
	for i, group := range groups {
		var listed []string
		for _, call := range slices.Sorted(maps.Keys(group)) {
			listed = append(listed, "`"+call+"` "+strings.Join(group[call], ", "))
		}
		if len(listed) > 0 {
			fmt.Fprintf(&b, "\n%s\n\n> %s\n", reasons[i].why, strings.Join(listed, "; "))
		}
	}
	return b.String()
}
