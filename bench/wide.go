package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

const (
	wideRound   = 60 * time.Millisecond
	wideRecheck = 100 * time.Millisecond // each of a suspect's three further rounds
	wideItems   = 1000
)

// A trait is something that a call's cost can depend on.
type trait int

const (
	bySize trait = 1 << iota
	byBody
	byKey
	byTies
	byTenant
)

// A wideCase is the base case with one thing changed. Its zero fields are the base's.
type wideCase struct {
	name                    string
	needs                   trait
	callers, items, bytes   int
	pick                    func(items int) int
	cluster, tied, solitary bool // solitary gives each job a tenant of its own
}

var wideCases = []wideCase{
	{name: "base"},
	{name: "alone", callers: 1},
	{name: "64KiB", needs: byBody, bytes: 64 << 10},
	{name: "hot", needs: byKey, pick: func(int) int { return 0 }},
	// An item's chance is inverse to its rank.
	{name: "skewed", needs: byKey, pick: func(n int) int { return int(math.Pow(float64(n), rand.Float64())) - 1 }},
	{name: "cluster", cluster: true},
	{name: "tenants", needs: byTenant, items: len(names), solitary: true},
	{name: "million", needs: bySize, items: 1_000_000},
	{name: "tied", needs: byTies, items: 1_000_000, tied: true},
}

// A wideCall is one job, done by redkit and by plain go-redis code.
type wideCall struct {
	name       string
	traits     trait
	own, plain func(*turn) error
}

// A widePattern lists a pattern's calls, and does no I/O until fill is called.
// Calls that add items come last, so that the others see the case's size.
type widePattern struct {
	name string
	open func(*wideData) (fill func(context.Context) error, calls []wideCall)
}

var widePatterns = []widePattern{
	{"throttle", wideThrottle}, {"cache", wideCache}, {"board", wideBoard}, {"ratings", wideRatings},
	{"trending", wideTrending}, {"topstory", wideTopstory}, {"routing", wideRouting}, {"nav", wideNav},
	{"shorturl", wideShorturl}, {"chatwall", wideChatwall}, {"queue", wideQueue},
}

// runWide times each call whose "pattern.Call/case" matches, and lists the slow ones.
func runWide(ctx context.Context, match *regexp.Regexp) error {
	// Two lone servers, for a case and for the base to compare it with, and a cluster.
	servers := make([]*testenv.Server, 5)
	for i := range servers {
		dir, err := os.MkdirTemp("", "redkit-wide")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		var args []string
		if i >= 2 {
			args = []string{"--cluster-enabled", "yes"}
		}
		if servers[i], err = testenv.StartServer(dir, args...); err != nil {
			return err
		}
		defer servers[i].Kill()
	}
	cluster, err := testenv.FormCluster(servers[2:])
	if err != nil {
		return err
	}
	defer cluster.Close()
	run := wideRun{match: match, cluster: cluster}
	for i := range run.lone {
		run.lone[i] = redis.NewClient(&redis.Options{Addr: servers[i].Addr, ReadTimeout: time.Minute})
		defer func() { _ = run.lone[i].Close() }()
	}
	for _, p := range widePatterns {
		for _, c := range wideCases {
			if err := run.time(ctx, p, c); err != nil {
				return fmt.Errorf("%s, %s: %w", p.name, c.name, err)
			}
		}
	}
	if run.timed == 0 {
		return fmt.Errorf("no pattern.Call/case matches %q", match)
	}
	slices.Sort(run.slow)
	fmt.Printf("\nSlow: %d of %d\n%s", len(run.slow), run.timed, strings.Join(run.slow, ""))
	return nil
}

type wideRun struct {
	match   *regexp.Regexp
	lone    [2]*redis.Client
	cluster *testenv.Cluster
	timed   int
	slow    []string
}

// time times a pattern's calls in one case.
func (r *wideRun) time(ctx context.Context, p widePattern, c wideCase) error {
	data, base := newWideData(c, r.lone[0]), newWideData(wideCase{}, r.lone[1])
	if c.cluster {
		data.rdb, data.nodes = r.cluster.Client, r.cluster.Nodes
	}
	fill, calls := p.open(data)
	fillBase, baseCalls := p.open(base)
	if data.err != nil {
		return data.err
	}
	large, filled := data.items > wideItems, false
	for i, call := range calls {
		name := p.name + "." + call.name + "/" + c.name
		if call.traits&c.needs != c.needs || !r.match.MatchString(name) {
			continue
		}
		if !filled {
			err := data.reset(ctx, fill)
			if err == nil && large {
				err = base.reset(ctx, fillBase)
			}
			if filled = true; err != nil {
				return err
			}
		}
		read := func(d time.Duration) (got wideReading, err error) {
			var errOwn, errPlain, errBase error
			got.own, got.script, errOwn = data.rate(ctx, call.own, d)
			got.plain, _, errPlain = data.rate(ctx, call.plain, d)
			if large {
				got.base, _, errBase = base.rate(ctx, baseCalls[i].own, d)
			}
			return got, errors.Join(errOwn, errPlain, errBase)
		}
		got, err := read(wideRound)
		if err == nil && got.faults(data.callers) != "" {
			got, err = recheck(read)
		}
		if err != nil {
			// Every caller reports the same error.
			first, _, _ := strings.Cut(err.Error(), "\n")
			return fmt.Errorf("%s: %s", call.name, first)
		}
		faults := got.faults(data.callers)
		line := fmt.Sprintf("%-44s %8.0f/s  plain %7.0f/s %6.2fx%s\n", name, got.own, got.plain, got.own/got.plain, faults)
		fmt.Print(line)
		if r.timed++; faults != "" {
			r.slow = append(r.slow, line)
		}
	}
	return nil
}

// A wideReading is calls a second, and the milliseconds of redkit's longest script.
type wideReading struct{ own, plain, base, script float64 }

// recheck returns the median speeds of three longer rounds. A script counts as
// long only if each round has one, as a server that loses its core looks slow too.
func recheck(read func(time.Duration) (wideReading, error)) (wideReading, error) {
	var own, plain, base, script []float64
	for range 3 {
		got, err := read(wideRecheck)
		if err != nil {
			return got, err
		}
		own, plain, base, script = append(own, got.own), append(plain, got.plain), append(base, got.base), append(script, got.script)
	}
	middle := func(all []float64) float64 { return median(slices.Sorted(slices.Values(all))) }
	return wideReading{middle(own), middle(plain), middle(base), slices.Min(script)}, nil
}

func (r wideReading) faults(callers int) (text string) {
	least := 1.0
	if callers == 1 {
		least = 0.6
	}
	if r.own < least*r.plain {
		text += fmt.Sprintf("; under %vx plain", least)
	}
	if r.own < 0.7*r.base {
		text += fmt.Sprintf("; %.2fx its base speed", r.own/r.base)
	}
	if r.script > 10 {
		text += fmt.Sprintf("; a script of %.0f ms", r.script)
	}
	return text
}

// rate returns the calls a second of do, and the longest command on the first node.
func (d *wideData) rate(ctx context.Context, do func(*turn) error, span time.Duration) (perSecond, longest float64, err error) {
	w := work{do: func(ctx context.Context, user string) error {
		i := d.pick(d.items)
		return do(&turn{ctx, i, itemKey(i), user})
	}}
	if _, err := w.repeat(ctx, min(d.callers, 8), span/20); err != nil {
		return 0, 0, err
	}
	runtime.GC()
	longest, err = longestScript(ctx, d.nodes[0], func() error {
		start := time.Now()
		latencies, err := w.repeat(ctx, d.callers, span)
		perSecond = float64(len(latencies)) / time.Since(start).Seconds()
		return err
	})
	return perSecond, longest, err
}
