package main

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/testenv"
)

func TestEveryWidePairRuns(t *testing.T) {
	rdb := redis.NewClient(&redis.Options{Addr: testenv.NewServer(t).Addr})
	defer func() { _ = rdb.Close() }()
	cluster := testenv.NewCluster(t, 3)
	seen := map[string]bool{}
	for _, c := range wideCases {
		if c.pick != nil || c.callers == 1 {
			continue // one call here is the same as in the base case
		}
		if c.groups == 0 {
			c.items = min(c.items, 2*wideItems)
		}
		for _, table := range wideTables {
			d := newWideData(c, rdb)
			if c.cluster {
				d = newWideData(c, cluster.Client, cluster.Nodes...)
			}
			t.Run(table.pattern+"/"+c.name, func(t *testing.T) { runOnce(t, d, table, seen) })
		}
	}
}

// runOnce makes one call on each side of a table's pairs.
func runOnce(t *testing.T, d *wideData, table wideTable, seen map[string]bool) {
	ctx, stop := context.WithCancel(t.Context())
	defer d.background.Wait()
	defer stop()
	fill, calls := table.open(d)
	if calls = slices.DeleteFunc(calls, func(call wideCall) bool { return !d.covers(call) }); len(calls) == 0 {
		return
	}
	if err := d.reset(ctx, fill); err != nil {
		t.Fatal(err)
	}
	once := func(name string, refill task, do op) {
		var err error
		if refill != nil {
			err = refill(ctx)
		}
		if err = errors.Join(err, do(d.turn(ctx, 7))); err != nil || seen[name] {
			t.Errorf("%s: error %v, listed twice: %v", name, err, seen[name])
		}
		seen[name] = true
	}
	for _, call := range calls {
		name, supply := table.pattern+"."+call.name+"/"+d.name, d.supplies[call.name]
		once(name, supply.own, d.prepared(call.traits, call.own))
		once(name+", plain", supply.plain, d.prepared(call.traits, call.plain))
	}
}

func TestPlainCommandsAreSentAndCountedAsWritten(t *testing.T) {
	ctx, rdb := t.Context(), redis.NewClient(&redis.Options{Addr: testenv.NewServer(t).Addr})
	defer func() { _ = rdb.Close() }()
	d := newWideData(wideCase{}, rdb)
	x := d.turn(ctx, 7)
	do := d.plain("MULTI EACH $keys SET a:$each $user:$each", "MGET a:$keys")
	if err := do(x); err != nil { // opening connections takes commands too
		t.Fatal(err)
	}
	got, err := observe(ctx, d.nodes, func() ([]time.Duration, int, error) { return nil, 1, do(x) })
	if err != nil || len(x.reply) != widePage || x.reply[1] != "user-7:item-8" {
		t.Errorf("got %q, %v", x.reply, err)
	}
	if want := float64(widePage + 3); got.commands != want || got.reads != 2 { // with MULTI, EXEC and MGET
		t.Errorf("counted %v commands in %v reads, want %v in 2", got.commands, got.reads, want)
	}
	if d.plain("LRANGE nothing 0 -1")(x) == nil {
		t.Error("reading an empty list is no error")
	}
}

func TestCauseFollowsFromTheNumbers(t *testing.T) {
	const us = time.Microsecond
	plain := result{perSecond: 1e5, serverCPU: 5 * us, clientCPU: 5 * us, commands: 1, reads: 1, allocs: 10}
	for want, own := range map[string]result{
		"Redis: 8.0x the commands":        {serverCPU: 90 * us, clientCPU: 10 * us, commands: 8, reads: 1},
		"Redis: costlier commands or Lua": {serverCPU: 90 * us, clientCPU: 10 * us, commands: 1, reads: 1},
		"Client: 3.0x the allocations":    {serverCPU: 10 * us, clientCPU: 90 * us, commands: 8, allocs: 30},
		"Client: more CPU":                {serverCPU: 10 * us, clientCPU: 90 * us, commands: 8, allocs: 10},
		"Network: 4.0x the reads":         {serverCPU: 10 * us, clientCPU: 10 * us, commands: 4, reads: 4},
		"Waiting, not CPU":                {serverCPU: 10 * us, clientCPU: 10 * us, commands: 1, reads: 1},
	} {
		own.perSecond = 1e4
		if got := (wideResult{own: own, plain: plain}).cause(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWideReportListsTheWorstCallsAndEveryFault(t *testing.T) {
	pair := func(call, in string, speed float64) wideResult {
		return wideResult{call: call, in: in, own: result{perSecond: speed}, plain: result{perSecond: 10}}
	}
	all := wideResults{pair("a.Get", "base", 2), pair("a.Get", "hot", 1), {call: "a.Get", in: "cluster", err: io.EOF}}
	for i := range 10 {
		all = append(all, pair(itemKey(i), "base", float64(20-i)))
	}
	all[3].script = 12
	got := all.report()
	listed := regexp.MustCompile("(?m)^\\| `(.*)`").FindAllStringSubmatch(got, -1)
	if len(listed) != 10 || listed[0][1] != "a.Get/hot" || listed[1][1] != "item-9/base" ||
		!strings.HasPrefix(got, "Pairs timed: 13, of 11 calls. Slow: 4.") ||
		!strings.HasSuffix(got, "`a.Get/cluster` (failed), `item-0/base` (a script of 12 ms).\n") {
		t.Errorf("the report is:\n%s", got)
	}
}

func TestWideRewritesOnlyItsPartOfThePage(t *testing.T) {
	path := stalePage(t)
	*everyCall, *only, *pagePath = true, `^board\.Count/base`, path
	defer func() { *everyCall, *only, *pagePath = false, "", "" }()
	if err := run(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	checkParts(t, path, map[topic]string{wideTopic: "| `board.Count/base` |"})
}
