package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	worstPairs = 10

	// notablyMore is the ratio from which a count explains a difference in time.
	notablyMore = 1.5
)

// A wideResult is one call in one case.
type wideResult struct {
	call, in   string
	alone      bool
	own, plain result
	base       float64 // redkit's calls a second in the base case, if this one has more items
	growth     float64 // its items over the base case's
	script     float64 // milliseconds of redkit's longest
	err        error
}

func (r wideResult) name() string { return r.call + "/" + r.in }

func (r wideResult) ratio() float64 { return r.own.perSecond / r.plain.perSecond }

func (r wideResult) slow() bool {
	least := 1.0
	if r.alone {
		least = 0.6
	}
	return r.ratio() < least || r.fault() != ""
}

// fault says what is wrong apart from the ratio.
func (r wideResult) fault() string {
	leastKept := math.Pow(0.7, math.Log10(r.growth)) // 0.7 for each tenfold of the items
	switch {
	case r.err != nil:
		return "failed"
	case r.script > 10:
		return fmt.Sprintf("a script of %.0f ms", r.script)
	case r.base > 0 && r.own.perSecond < leastKept*r.base:
		return fmt.Sprintf("%.2fx its base speed", r.own.perSecond/r.base)
	}
	return ""
}

// cause names the place where a call spends most of its extra time, and the
// count that goes with it.
func (r wideResult) cause() string {
	own, plain := r.own, r.plain
	server := own.serverCPU - plain.serverCPU
	client := own.clientCPU - plain.clientCPU
	extra := time.Duration(float64(time.Second) * (1/own.perSecond - 1/plain.perSecond))
	waiting := extra - server - client

	commands, reads, allocs := own.commands/plain.commands, own.reads/plain.reads, own.allocs/plain.allocs
	switch most := max(server, client, waiting); {
	case extra <= 0:
		return "Not slower"
	case most == server && commands >= notablyMore:
		return fmt.Sprintf("Redis: %.1fx the commands", commands)
	case most == server && reads < notablyMore:
		return "Redis: costlier commands or Lua"
	case most == client && allocs >= notablyMore:
		return fmt.Sprintf("Client: %.1fx the allocations", allocs)
	case reads >= notablyMore:
		return fmt.Sprintf("Network: %.1fx the reads", reads)
	case most == client:
		return "Client: more CPU"
	}
	return "Waiting, not CPU"
}

func (r wideResult) String() string {
	if r.err != nil {
		return fmt.Sprintf("%-44s failed: %v", r.name(), r.err)
	}
	line := fmt.Sprintf("%-44s %8.0f/s  plain %7.0f/s %6.2fx", r.name(), r.own.perSecond, r.plain.perSecond, r.ratio())
	if r.slow() {
		line += "  SLOW  " + cmp.Or(r.fault(), r.cause())
	}
	return line
}

type wideResults []wideResult

func (all wideResults) failures() (err error) {
	for _, r := range all {
		if r.err != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", r.name(), r.err))
		}
	}
	return err
}

// worstCases returns each call's worst pair, the worst first. Otherwise one call
// in several cases would fill the list.
func (all wideResults) worstCases() wideResults {
	timed := slices.DeleteFunc(slices.Clone(all), func(r wideResult) bool { return r.err != nil })
	slices.SortStableFunc(timed, func(a, b wideResult) int { return cmp.Compare(a.ratio(), b.ratio()) })
	seen := map[string]bool{}
	var worst wideResults
	for _, r := range timed {
		if !seen[r.call] {
			seen[r.call] = true
			worst = append(worst, r)
		}
	}
	return worst
}

// report counts the pairs, and lists the worst in Markdown.
func (all wideResults) report() string {
	var faults []string
	slow := 0
	for _, r := range all {
		if r.slow() {
			slow++
		}
		if r.fault() != "" {
			faults = append(faults, fmt.Sprintf("`%s` (%s)", r.name(), r.fault()))
		}
	}
	worst := all.worstCases()
	var b strings.Builder
	fmt.Fprintf(&b, "Pairs timed: %d, of %d calls. Slow: %d. Costs are for each call, redkit / plain.\n\n", len(all), len(worst), slow)
	b.WriteString("| Pair | Speed | Redis CPU, µs | Commands | Network reads | Client CPU, µs | Cause |\n|---|--:|--:|--:|--:|--:|---|\n")
	for _, r := range worst[:min(worstPairs, len(worst))] {
		own, plain := r.own, r.plain
		fmt.Fprintf(&b, "| `%s` | %.2fx | %s | %s | %s | %s | %s |\n", r.name(), r.ratio(),
			both(microseconds(own.serverCPU), microseconds(plain.serverCPU)), both(own.commands, plain.commands),
			both(own.reads, plain.reads), both(microseconds(own.clientCPU), microseconds(plain.clientCPU)), r.cause())
	}
	if len(faults) > 0 {
		fmt.Fprintf(&b, "\nOther faults: %s.\n", strings.Join(faults, ", "))
	}
	return b.String()
}
