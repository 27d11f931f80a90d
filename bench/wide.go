package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

const (
	wideRound   = 60 * time.Millisecond // the longest round; -time can shorten it
	wideItems   = 1000
	wideCallers = 64
)

// A trait says which cases a call is timed in, or what its turn holds.
type trait int

const (
	// The call's cost can depend on these.
	bySize trait = 1 << iota
	byBody
	byKey
	byTies
	byTenant

	singly // the call deals with all the items, so it has one caller in every case

	// Each turn gets a value that nothing stored has.
	newKey
	newUser
	newGroup
)

// A wideCase is the base case with one thing changed. Its zero fields are the base's.
type wideCase struct {
	name                          string
	needs                         trait
	callers, items, groups, bytes int
	pick                          func(items int) int
	cluster, tied                 bool
}

// covers reports whether the case can change a call's cost.
func (c wideCase) covers(call wideCall) bool {
	repeatsBase := call.traits&singly != 0 && c.callers == 1
	return call.traits&c.needs == c.needs && !repeatsBase
}

var wideCases = []wideCase{
	{name: "base"},
	{name: "alone", callers: 1},
	{name: "64KiB", needs: byBody, bytes: 64 << 10},
	{name: "hot", needs: byKey, pick: func(int) int { return 0 }},
	// An item's chance is inverse to its rank.
	{name: "skewed", needs: byKey, pick: func(n int) int { return int(math.Pow(float64(n), rand.Float64())) - 1 }},
	{name: "cluster", cluster: true},
	{name: "tenants", needs: byTenant, items: len(names), groups: len(names)},
	{name: "million", needs: bySize, items: 1_000_000},
	{name: "tied", needs: byTies, items: 1_000_000, tied: true},
}

// A wideCall is one job, done by redkit and by plain commands.
type wideCall struct {
	name       string
	traits     trait
	own, plain op
}

// A wideTable lists a pattern's calls, and does no I/O until fill is called.
// Calls that add items come last, so that the others see the case's size.
type wideTable struct {
	pattern string
	open    func(*wideData) (fill task, calls []wideCall)
}

var wideTables = []wideTable{
	{"keys", wideKeys}, {"throttle", wideThrottle}, {"cache", wideCache},
	{"board", wideBoard}, {"standings", wideStandings}, {"ratings", wideRatings}, {"trending", wideTrending},
	{"topstory", wideTopstory}, {"routing", wideRouting}, {"nav", wideNav}, {"shorturl", wideShorturl},
	{"chatwall", wideChatwall}, {"chatwall", wideWatch}, {"queue", wideQueue}, {"queue", wideDead}, {"queue", wideWorkers},
}

// A wideRun times pairs. A pair is one call in one case.
type wideRun struct {
	match     *regexp.Regexp
	lone      *redis.Client
	cluster   *testenv.Cluster // nil until a pair needs it
	opened    cleanup
	text      io.Writer
	baseSpeed map[string]float64 // by call
	results   wideResults
}

// runWide times each pair whose "pattern.Call/case" matches, and reports the worst.
// It goes on after a pair fails, and returns the failures at the end.
func runWide(ctx context.Context, match *regexp.Regexp, stdout io.Writer) error {
	stop, err := openEndpoint()
	if err != nil {
		return err
	}
	defer stop()
	hardware, err := machine(ctx)
	if err != nil {
		return err
	}
	run := wideRun{match: match, lone: patientClient(), text: stdout, baseSpeed: map[string]float64{}}
	run.opened.add(func() { _ = run.lone.Close() })
	defer run.opened.run()
	for _, table := range wideTables {
		for _, c := range wideCases {
			if err := run.timeTable(ctx, table, c); err != nil {
				return fmt.Errorf("%s, %s: %w", table.pattern, c.name, err)
			}
		}
	}
	if len(run.results) == 0 {
		return fmt.Errorf("no pattern.Call/case matches %q", match)
	}
	report := run.results.report()
	_, err = fmt.Fprint(stdout, "\n", report)
	if *pagePath != "" {
		err = rewritePart(*pagePath, wideTopic, report+source(hardware))
	}
	return errors.Join(err, run.results.failures())
}

// timeTable times a table's calls in one case.
func (r *wideRun) timeTable(ctx context.Context, table wideTable, c wideCase) error {
	d := newWideData(c, r.lone)
	fill, calls := table.open(d)
	chosen := func(call wideCall) bool {
		return c.covers(call) && r.match.MatchString(table.pattern+"."+call.name+"/"+c.name)
	}
	if !slices.ContainsFunc(calls, chosen) {
		return nil
	}
	if c.cluster {
		if err := r.needCluster(); err != nil {
			return err
		}
		d = newWideData(c, r.cluster.Client, r.cluster.Nodes...)
		fill, calls = table.open(d)
	}
	ctx, stop := context.WithCancel(ctx)
	defer d.background.Wait()
	defer stop()
	if err := d.reset(ctx, fill); err != nil {
		return err
	}
	for _, call := range calls {
		if !chosen(call) {
			continue
		}
		got := r.timePair(ctx, d, table.pattern+"."+call.name, call)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.results = append(r.results, got)
		_, _ = fmt.Fprintln(r.text, got)
	}
	return nil
}

func (r *wideRun) needCluster() error {
	if r.cluster != nil {
		return nil
	}
	cluster, stop, err := startCluster()
	r.cluster = cluster
	r.opened.add(stop)
	return err
}

// timePair takes a short reading. If that looks slow, a longer one replaces it.
func (r *wideRun) timePair(ctx context.Context, d *wideData, name string, call wideCall) wideResult {
	got := wideResult{call: name, in: d.name, alone: call.traits&singly != 0 || d.callers == 1}
	if d.items > wideItems {
		got.base, got.growth = r.baseSpeed[name], float64(d.items)/wideItems
	}
	supply := d.supplies[call.name]
	read := func(span time.Duration) {
		var errOwn, errPlain error
		got.own, got.script, errOwn = d.timeSide(ctx, d.prepared(call.traits, call.own), supply.own, supply.calls, span)
		got.plain, _, errPlain = d.timeSide(ctx, d.prepared(call.traits, call.plain), supply.plain, supply.calls, span)
		if err := cmp.Or(errOwn, errPlain); err != nil {
			first, _, _ := strings.Cut(err.Error(), "\n") // every caller reports the same error
			got.err = errors.New(first)
		}
	}
	round := min(*span, wideRound)
	read(round)
	if got.err == nil && got.slow() {
		// A server that loses its core logs a long script too, but seldom twice.
		firstScript := got.script
		read(2 * round)
		got.script = min(got.script, firstScript)
	}
	if d.name == wideCases[0].name {
		r.baseSpeed[name] = got.own.perSecond
	}
	return got
}

// timeSide returns do's median round, and the milliseconds of the longest command on
// the first node. With a refill, a round is so many calls. Without, it lasts the span.
func (d *wideData) timeSide(ctx context.Context, do op, refill task, calls int, span time.Duration) (result, float64, error) {
	round := func() ([]time.Duration, int, error) { return nil, calls, d.forItems(ctx, calls, d.callers, do) }
	if refill == nil {
		picking := fleet{{do: func(ctx context.Context, user string) error {
			x := d.turn(ctx, d.pick(d.items))
			x.user = user
			return do(x)
		}}}
		refill = func(ctx context.Context) error { return errOf(picking.repeat(ctx, min(d.callers, 8), span/20)) } // a warm-up
		round = func() ([]time.Duration, int, error) {
			latencies, err := picking.repeat(ctx, d.callers, span)
			return latencies, len(latencies), err
		}
	}
	var rounds []result
	var longest float64
	for began := time.Now(); time.Since(began) < span; {
		if err := refill(ctx); err != nil {
			return result{}, 0, err
		}
		script, err := longestScript(ctx, d.nodes[0], func() error {
			got, err := observe(ctx, d.nodes, round)
			rounds = append(rounds, got)
			return err
		})
		if err != nil {
			return result{}, 0, err
		}
		longest = max(longest, script)
	}
	return medianRound(rounds), longest, nil
}
