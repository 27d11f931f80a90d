package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

const (
	wideRound   = 60 * time.Millisecond
	wideRecheck = 100 * time.Millisecond // each of a suspect's further rounds
	wideItems   = 1000
	wideCallers = 64
)

// A trait is something that a call's cost can depend on.
type trait int

const (
	bySize trait = 1 << iota
	byBody
	byKey
	byTies
	byTenant
	singly // the call deals with all the items, so it has one caller in every case
)

// A wideCase is the base case with one thing changed. Its zero fields are the base's.
type wideCase struct {
	name                    string
	needs                   trait
	callers, items, bytes   int
	pick                    func(items int) int
	cluster, tied, solitary bool // solitary gives each job a tenant of its own
}

const wideAlone = "alone"

var wideCases = []wideCase{
	{name: "base"},
	{name: wideAlone, callers: 1},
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

// A supply is what a call uses up. Each side's is made, untimed, for so many calls.
type supply struct {
	calls      int
	own, plain func(context.Context) error
}

// A widePattern lists a pattern's calls, and does no I/O until fill is called.
// Calls that add items come last, so that the others see the case's size.
type widePattern struct {
	name string
	open func(*wideData) (fill func(context.Context) error, calls []wideCall)
}

var widePatterns = []widePattern{
	{"keys", wideKeys}, {"throttle", wideThrottle}, {"cache", wideCache},
	{"board", wideBoard}, {"standings", wideStandings}, {"ratings", wideRatings}, {"trending", wideTrending},
	{"topstory", wideTopstory}, {"routing", wideRouting}, {"nav", wideNav}, {"shorturl", wideShorturl},
	{"chatwall", wideChatwall}, {"chatwall", wideWatch}, {"queue", wideQueue}, {"queue", wideDead}, {"queue", wideWorkers},
}

// runWide times each call whose "pattern.Call/case" matches, and lists the slow ones.
// It goes on after a pair fails, and returns the failures at the end.
func runWide(ctx context.Context, match *regexp.Regexp, stdout io.Writer) error {
	if *pagePath != "" {
		if _, _, err := readPage(*pagePath, beginWide, endWide); err != nil {
			return err
		}
	}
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
	run := wideRun{match: match, cluster: cluster, text: stdout}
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
	if len(run.results) == 0 {
		return fmt.Errorf("no pattern.Call/case matches %q", match)
	}
	report := run.results.report()
	_, err = fmt.Fprint(stdout, "\n", report)
	if *pagePath != "" {
		err = rewritePage(*pagePath, beginWide, endWide, fmt.Sprintf("From `%s`. %s", commandLine(), report))
	}
	for _, got := range run.results {
		if got.err != nil {
			err = errors.Join(err, fmt.Errorf("%s/%s: %w", got.call, got.in, got.err))
		}
	}
	return err
}

type wideRun struct {
	match   *regexp.Regexp
	lone    [2]*redis.Client
	cluster *testenv.Cluster
	text    io.Writer
	results wideResults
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
	ctx, stop := context.WithCancel(ctx)
	defer func() { stop(); data.background.Wait(); base.background.Wait() }()
	large, filled := data.items > wideItems, false
	for i, call := range calls {
		name, single := p.name+"."+call.name, call.traits&singly != 0
		if call.traits&c.needs != c.needs || single && c.callers == 1 || !r.match.MatchString(name+"/"+c.name) {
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
		got := confirm(func(span time.Duration) wideResult {
			got, s := wideResult{call: name, in: c.name, alone: single || c.callers == 1, growth: float64(data.items) / wideItems}, data.supplies[call.name]
			var errOwn, errPlain, errBase error
			got.own, got.script, errOwn = data.rate(ctx, call.own, s.own, s.calls, span)
			got.plain, _, errPlain = data.rate(ctx, call.plain, s.plain, s.calls, span)
			if large {
				got.base, _, errBase = base.rate(ctx, baseCalls[i].own, base.supplies[call.name].own, s.calls, span)
			}
			if err := cmp.Or(errOwn, errPlain, errBase); err != nil {
				first, _, _ := strings.Cut(err.Error(), "\n") // every caller reports the same error
				got.err = errors.New(first)
			}
			return got
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.results = append(r.results, got)
		_, _ = fmt.Fprintln(r.text, got)
	}
	return nil
}

// confirm takes a short reading. One that looks slow gets a longer one, and a third
// decides if they differ. A script counts as long only if each round has one, as a
// server that loses its core looks slow too.
func confirm(read func(time.Duration) wideResult) wideResult {
	got := read(wideRound)
	if got.err != nil || !got.slow() {
		return got
	}
	for range 2 {
		script := got.script
		got = read(wideRecheck)
		if got.script = min(got.script, script); got.slow() {
			break
		}
	}
	return got
}

// rate returns the calls a second of do, and the longest command on the first node.
// If there is a refill, it comes before every so many calls.
func (d *wideData) rate(ctx context.Context, do func(*turn) error, refill func(context.Context) error, calls int, span time.Duration) (perSecond, longest float64, err error) {
	w := fleet{{do: func(ctx context.Context, user string) error {
		i := d.pick(d.items)
		return do(&turn{ctx, i, itemKey(i), user})
	}}}
	round := func() (int, error) { return calls, forEach(ctx, calls, d.callers, do) }
	if refill == nil {
		refill = func(ctx context.Context) error { return errOf(w.repeat(ctx, min(d.callers, 8), span/20)) } // a warm-up
		round = func() (int, error) {
			latencies, err := w.repeat(ctx, d.callers, span)
			return len(latencies), err
		}
	}
	var made int
	var took time.Duration
	for began := time.Now(); time.Since(began) < span; {
		if err := refill(ctx); err != nil {
			return 0, 0, err
		}
		runtime.GC()
		script, err := longestScript(ctx, d.nodes[0], func() error {
			start := time.Now()
			n, err := round()
			made, took = made+n, took+time.Since(start)
			return err
		})
		if longest = max(longest, script); err != nil {
			return 0, 0, err
		}
	}
	return float64(made) / took.Seconds(), longest, nil
}
