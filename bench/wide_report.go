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

// report counts the pairs, and lists the slow ones in Markdown.
func (all wideResults) report() string {
	calls, cells, slow, lone := map[string]bool{}, map[string][]string{}, 0, 0
	var misses []float64
	for _, r := range all {
		if calls[r.call] = true; r.in == wideAlone {
			lone++
		}
		if !r.slow() {
			continue
		}
		switch slow++; {
		case r.err != nil:
			cells[r.call] = append(cells[r.call], r.in+r.faults())
		case r.in == wideAlone && r.faults() == "":
			misses = append(misses, r.ratio())
		default:
			cells[r.call] = append(cells[r.call], fmt.Sprintf("%s %.2fx%s", r.in, r.ratio(), r.faults()))
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Pairs timed: %d, of %d calls. Slow: %d.\n\n", len(all), len(calls), slow)
	b.WriteString("A pair is slow if redkit has under 1x the plain code's speed with 64 callers, under 0.6x with one, under 0.7x its\n" +
		"own base speed for each tenfold of the items, or a script of over 10 ms.\n")
	if slow > 0 {
		b.WriteString("\n| Call | Slow cases, with redkit's speed over the plain code's |\n|---|---|\n")
	}
	if len(misses) > 0 {
		fmt.Fprintf(&b, "| %d of %d calls | %s %.2fx to %.2fx |\n", len(misses), lone, wideAlone, slices.Min(misses), slices.Max(misses))
	}
	for _, call := range slices.Sorted(maps.Keys(cells)) {
		fmt.Fprintf(&b, "| `%s` | %s |\n", call, strings.Join(cells[call], ", "))
	}
	return b.String()
}
