package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// A sheet is the results of a run. It prints each entry as it is added.
type sheet struct {
	Command string  `json:"command"`
	Machine string  `json:"machine"`
	Rows    []entry `json:"rows"`

	text io.Writer

	// Of the entries to come.
	useCase string
	topic   topic
}

// An entry is the result of one row. Its first side is redkit.
type entry struct {
	UseCase   string        `json:"useCase"`
	Topic     topic         `json:"topic"`
	Name      string        `json:"name"`
	Processes int           `json:"processes,omitzero"`
	Callers   int           `json:"callers,omitzero"` // in each process
	Delay     time.Duration `json:"delayNs,omitzero"`
	Unit      string        `json:"unit,omitzero"`
	Sides     []measure     `json:"sides,omitzero"`
	Skipped   string        `json:"skipped,omitzero"`
}

// A measure is the result of one side.
type measure struct {
	Name    string  `json:"name"`
	Value   float64 `json:"value"`
	Skipped string  `json:"skipped,omitzero"`

	P50         time.Duration `json:"p50Ns,omitzero"`
	P99         time.Duration `json:"p99Ns,omitzero"`
	Allocs      float64       `json:"allocs,omitzero"`
	ServerCPU   time.Duration `json:"serverCpuNs,omitzero"`
	ServerShare float64       `json:"serverShare,omitzero"` // of the time; the rest is the client's and network's

	Ratio   float64 `json:"ratio,omitzero"`   // how many times better redkit is than this peer
	Target  float64 `json:"target,omitzero"`  // the least Ratio
	Tail    float64 `json:"tail,omitzero"`    // redkit's p99 over this peer's
	MaxTail float64 `json:"maxTail,omitzero"` // the most Tail
	Worst   float64 `json:"worst,omitzero"`   // the highest of the rounds
	Limit   float64 `json:"limit,omitzero"`   // the most Worst
	Verdict string  `json:"verdict,omitzero"`
}

const missed = "MISSED"

func (r *measure) judge(met bool) {
	if r.Verdict = missed; met {
		r.Verdict = "met"
	}
}

func (r *measure) compare(ratio, target float64) {
	if r.Ratio, r.Target = ratio, target; target > 0 {
		r.judge(ratio >= target && (r.MaxTail == 0 || r.Tail <= r.MaxTail))
	}
}

func (r *measure) limit(limit, worst float64) {
	if limit > 0 {
		r.Limit, r.Worst = limit, worst
		r.judge(worst <= limit)
	}
}

// record takes the sides in order, as each peer is compared with the first.
func (e *entry) record(side int, got result) {
	own, r := &e.Sides[0], &e.Sides[side]
	r.Value, r.P50, r.P99, r.Allocs, r.ServerCPU = got.perSecond, got.p50, got.p99, got.allocs, got.serverCPU
	r.ServerShare = min(1, got.serverCPU.Seconds()*got.perSecond)
	if side > 0 {
		r.Tail = float64(own.P99) / float64(r.P99)
		r.compare(own.Value/r.Value, r.Target)
	}
}

// outcome returns what was reached and what was wanted.
func (r measure) outcome() (got, want string) {
	if r.Limit > 0 {
		return "worst " + number(r.Worst), fmt.Sprint("≤ ", r.Limit)
	}
	if r.Ratio == 0 {
		return "", ""
	}
	got = fmt.Sprintf("%.2fx", r.Ratio)
	if r.Target > 0 {
		want = fmt.Sprintf("≥ %vx", r.Target)
	}
	if r.MaxTail > 0 {
		got, want = fmt.Sprintf("%s, p99 %.2fx", got, r.Tail), fmt.Sprintf("%s, p99 ≤ %vx", want, r.MaxTail)
	}
	return got, want
}

func (r measure) split() string {
	if r.P99 == 0 {
		return ""
	}
	server := int(r.ServerShare*100 + 0.5)
	return fmt.Sprintf("%d%% / %d%%", server, 100-server)
}

func number(n float64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", n/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.0fk", n/1e3)
	case n >= 100:
		return fmt.Sprintf("%.0f", n)
	case n >= 10:
		return fmt.Sprintf("%.1f", n)
	}
	return fmt.Sprintf("%.2f", n)
}

// both shows redkit's figure beside the other side's.
func both(own, other float64) string { return number(own) + " / " + number(other) }

func microseconds(d time.Duration) float64 { return d.Seconds() * 1e6 }

// limit adds times in milliseconds, each of which should keep a limit.
func (s *sheet) limit(name string, limit float64, times ...float64) {
	slices.Sort(times)
	r := measure{Name: "redkit", Value: median(times)}
	r.limit(limit, slices.Max(times))
	s.add(entry{Name: name, Unit: "ms", Sides: []measure{r}})
}

func (s *sheet) add(e entry) {
	var b strings.Builder
	e.UseCase, e.Topic = s.useCase, s.topic
	if len(s.Rows) == 0 || s.Rows[len(s.Rows)-1].UseCase != e.UseCase {
		fmt.Fprintf(&b, "\n== %s ==\n", e.UseCase)
	}
	s.Rows = append(s.Rows, e)
	fmt.Fprintf(&b, "%-54s %9s", e.Name, e.Unit)
	if e.Skipped != "" {
		b.WriteString("skipped: " + e.Skipped)
	} else if e.Callers > 0 {
		fmt.Fprintf(&b, " %9s %9s %7s %9s %13s", "p50", "p99", "allocs", "Redis CPU", "server/client")
	}
	for _, r := range e.Sides {
		fmt.Fprintf(&b, "\n  %-52s ", r.Name)
		if r.Skipped != "" {
			b.WriteString("skipped: " + r.Skipped)
			continue
		}
		fmt.Fprintf(&b, "%9s", number(r.Value))
		if e.Callers > 0 {
			fmt.Fprintf(&b, " %9v %9v %7.1f %9v %13s", r.P50.Round(time.Microsecond), r.P99.Round(time.Microsecond), r.Allocs, r.ServerCPU.Round(100), r.split())
		}
		if got, want := r.outcome(); want != "" {
			fmt.Fprintf(&b, "  %s (%s): %s", got, want, r.Verdict)
		} else if got != "" {
			b.WriteString("  " + got)
		}
	}
	_, _ = fmt.Fprint(s.text, b.String(), "\n\n")
}
