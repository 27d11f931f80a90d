package main

import (
	"fmt"
	"slices"
	"time"
)

// report prints a row. The ratios are redkit's, which is the first side, over
// each peer's.
func report(r row, results []result) {
	fmt.Printf("\n%-46s %9s %9s %9s %7s %9s\n", r, "ops/s", "p50", "p99", "allocs", "Redis CPU")
	for i, got := range results {
		fmt.Printf("  %-44s %9.0f %9v %9v %7.1f %9v", r.sides[i].name, got.perSecond,
			got.p50.Round(time.Microsecond), got.p99.Round(time.Microsecond), got.allocs, got.serverCPU.Round(100))
		if i > 0 {
			ratio, target := results[0].perSecond/got.perSecond, r.sides[i].target
			fmt.Printf("  %.2fx, target %vx: %s", ratio, target, verdict(ratio >= target))
			if tail := float64(results[0].p99) / float64(got.p99); r.tail > 0 {
				fmt.Printf("; p99 %.2fx, at most %vx: %s", tail, r.tail, verdict(tail <= r.tail))
			}
		}
		fmt.Println()
	}
}

// report prints a figure from each side's sorted readings.
func (f figure) report(names []string, readings [][]float64) {
	fmt.Printf("\n%-46s %9s %9s %9s", f, f.unit, "least", "most")
	for i, side := range readings {
		fmt.Printf("\n  %-44s %9.2f %9.2f %9.2f", names[i], median(side), side[0], side[len(side)-1])
	}
	fmt.Printf("  %s\n", f.judge(readings))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// reportLimit prints readings in milliseconds, each of which should keep a limit.
func reportLimit(name string, limit float64, readings ...float64) {
	slices.Sort(readings)
	figure{name: name, unit: "ms", target: limit}.report([]string{"redkit"}, [][]float64{readings})
}
