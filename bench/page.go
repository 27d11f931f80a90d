package main

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

const (
	beginMarker = "<!-- begin generated -->"
	endMarker   = "<!-- end generated -->"
	beginWide   = "<!-- begin wide -->"
	endWide     = "<!-- end wide -->"
)

// readPage returns what a page has outside two markers.
func readPage(path, begin, end string) (before, after string, err error) {
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	if err == nil && !found {
		err = fmt.Errorf("%s needs the line %s and, after it, %s", path, begin, end)
	}
	return before, after, err
}

// rewritePage replaces what a page has between two markers.
func rewritePage(path, begin, end, text string) error {
	before, after, err := readPage(path, begin, end)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(before+begin+"\n\n"+text+"\n"+end+after), 0o644)
}

// writePage rewrites the generated part of a page, and draws the chart beside it.
func (s *sheet) writePage(path string) error {
	chart := strings.TrimSuffix(path, filepath.Ext(path)) + ".svg"
	text := fmt.Sprintf("![redkit's speed over its fastest peer's](%s)\n\nFrom `%s` on %s.\n\n%s", filepath.Base(chart), s.Command, s.Machine, s.tables())
	if err := rewritePage(path, beginMarker, endMarker, text); err != nil {
		return err
	}
	return os.WriteFile(chart, []byte(s.chart()), 0o644)
}

func (s *sheet) tables() string {
	var rows, memory, losses strings.Builder
	useCase := ""
	for _, e := range s.Rows {
		if e.Unit == "bytes" {
			fmt.Fprintf(&memory, "| %s | %.0f |\n", strings.TrimPrefix(e.Name, perItem), e.Sides[0].Value)
			if len(e.Sides) == 1 {
				continue
			}
		}
		if e.UseCase != useCase {
			useCase = e.UseCase
			fmt.Fprintf(&rows, "| **%s** | | | | | | |\n", useCase)
		}
		if e.Skipped != "" {
			fmt.Fprintf(&rows, "| %s | | | | | | skipped: %s |\n", e.Name, e.Skipped)
			continue
		}
		own := e.Sides[0]
		lead := fmt.Sprintf("%s | %s %s | %s", e.Name, number(own.Value), e.Unit, own.split())
		for _, r := range e.Sides[min(1, len(e.Sides)-1):] {
			peer, verdict := "", strings.Replace(r.Verdict, missed, "**missed**", 1)
			if r.Skipped != "" {
				peer, verdict = r.Name, "skipped: "+r.Skipped
			} else if r.Ratio > 0 {
				peer = r.Name + ": " + number(r.Value)
			}
			got, want := r.outcome()
			fmt.Fprintf(&rows, "| %s | %s | %s | %s | %s |\n", lead, peer, got, want, verdict)
			if lead = " | | "; r.Ratio > 0 && r.Ratio < 1 && r.Name != smallSide {
				fmt.Fprintf(&losses, "- %s: %.2fx the speed of %s\n", e.Name, r.Ratio, r.Name)
			}
		}
	}
	return "| Row | redkit | Server / client | Peer | Ratio | Target | Verdict |\n|---|--:|--:|---|--:|---|---|\n" + rows.String() +
		"\n### Where a peer wins\n\n" + cmp.Or(losses.String(), "In no row of this run.\n") +
		"\n### Redis memory\n\n| Item | Bytes |\n|---|--:|\n" + memory.String()
}

// chart draws each busy row's ratio to its fastest peer, on a log scale. It has
// its own background, so it reads on a page of either colour.
func (s *sheet) chart() string {
	const one, doubling, step = 350.0, 55.0, 24
	var bars strings.Builder
	y := 48
	for _, e := range s.Rows {
		peers := slices.DeleteFunc(slices.Clone(e.Sides), func(r measure) bool { return r.Ratio == 0 || r.Name == smallSide })
		if len(peers) == 0 || e.Delay > 0 || e.Callers == 1 || !strings.HasSuffix(e.Unit, "/s") {
			continue
		}
		best := slices.MinFunc(peers, func(a, b measure) int { return cmp.Compare(a.Ratio, b.Ratio) })
		width := doubling * min(6, max(-1, math.Log2(best.Ratio)))
		fmt.Fprintf(&bars, `<text x="%v" y="%d" text-anchor="end">%s</text><rect class="bar" x="%.0f" y="%d" width="%.0f" height="16"/><text x="%.0f" y="%[2]d"><tspan font-weight="bold">%.1[8]fx</tspan> %[9]s</text>`+"\n",
			one-doubling-6, y+13, html.EscapeString(strings.TrimSuffix(e.Name, ", callers: 64")), one+min(0, width), y, math.Abs(width), one+max(0, width)+6, best.Ratio, html.EscapeString(best.Name))
		y += step
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 %[1]d" width="860" font-family="system-ui, sans-serif" font-size="13">
<style>
.back{fill:#fff}text{fill:#1f2328}.bar{fill:#c6302b}line{stroke:#848d97}
@media (prefers-color-scheme:dark){.back{fill:#0d1117}text{fill:#e6edf3}.bar{fill:#f47067}}
</style>
<rect class="back" width="860" height="%[1]d" rx="6"/>
<text x="16" y="26" font-size="15" font-weight="bold">redkit's speed over its fastest peer's, under load (log scale)</text>
%[2]s<line x1="%[3]v" x2="%[3]v" y1="42" y2="%[4]d"/><text x="%[3]v" y="%[4]d" dy="15" text-anchor="middle">1x</text>
</svg>
`, y+28, bars.String(), one, y)
}

// machine describes the hardware and the versions.
func machine(ctx context.Context) (string, error) {
	rdb := connect(endpoint.Addr)
	defer func() { _ = rdb.Close() }()
	info := rdb.InfoMap(ctx, "server")
	cpu := runtime.GOARCH
	cpus, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpus); model != nil {
		cpu = string(model[1])
	}
	parts := []string{fmt.Sprintf("%d cores of %s, %s, with %s, Redis %s, go-redis %s",
		runtime.NumCPU(), cpu, runtime.GOOS, runtime.Version(), info.Item("Server", "redis_version"), redis.Version())}
	if build, ok := debug.ReadBuildInfo(); ok {
		peer := regexp.MustCompile(`asynq|centrifuge|redis_rate|ulule/limiter`)
		for _, module := range build.Deps {
			if name := peer.FindString(module.Path); name != "" {
				parts = append(parts, name+" "+module.Version)
			}
		}
	}
	return strings.Join(parts, ", "), info.Err()
}
