package main

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
)

const (
	widePage    = 10  // the length of a page, and of a list of keys
	wideGroups  = 50  // walls or tenants
	wideFillers = 256 // callers who fill a pattern that has no Import
)

// A turn is the context of one call, with the item that the case picked for it.
type turn struct {
	context.Context
	i         int
	key, user string
	group     string   // the item's wall or tenant
	reply     []string // the strings that the last plain round trip returned
	record    string   // the plain side's JSON, once it is made
	each      string   // the value that EACH has come to
}

// id is the item's id in a pattern that numbers from 1.
func (x *turn) id() int64 { return int64(x.i + 1) }

func itemKey(i int) string { return "item-" + strconv.Itoa(i) }

// A task is untimed work, such as storing items.
type task func(context.Context) error

// A supply is what a call uses up. Each side's is made anew for so many calls.
type supply struct {
	calls      int
	own, plain task
}

// A wideData is a case on its servers.
type wideData struct {
	wideCase
	rdb   redis.UniversalClient
	nodes []*redis.Client
	body  string
	made  atomic.Int64 // items beyond the case's

	vars       map[string]func(*turn) string
	scripts    []*redis.Script   // of the plain side
	supplies   map[string]supply // by call
	background sync.WaitGroup    // what a fill has started, which ends with its context
}

func newWideData(c wideCase, rdb redis.UniversalClient, nodes ...*redis.Client) *wideData {
	c.callers = cmp.Or(c.callers, wideCallers)
	c.items = cmp.Or(c.items, wideItems)
	c.groups = cmp.Or(c.groups, wideGroups)
	if c.pick == nil {
		c.pick = rand.IntN
	}
	if lone, ok := rdb.(*redis.Client); ok {
		nodes = []*redis.Client{lone}
	}
	d := &wideData{wideCase: c, rdb: rdb, nodes: nodes, body: strings.Repeat("x", cmp.Or(c.bytes, 128)), supplies: map[string]supply{}}
	d.vars = d.commonVars()
	return d
}

func (d *wideData) reset(ctx context.Context, fill task) (err error) {
	for _, node := range d.nodes {
		err = errors.Join(err, node.FlushAll(ctx).Err())
		for _, script := range d.scripts {
			err = errors.Join(err, script.Load(ctx, node).Err())
		}
	}
	if err != nil {
		return err
	}
	return fill(ctx)
}

func (d *wideData) groupOf(i int) string { return names[i%d.groups] }

func (d *wideData) turn(ctx context.Context, i int) *turn {
	return &turn{Context: ctx, i: i, key: itemKey(i), user: names[i%len(names)], group: d.groupOf(i)}
}

// unused returns the first of n numbers that no item has.
func (d *wideData) unused(n int) int { return d.items + int(d.made.Add(int64(n))) - n }

func (d *wideData) freshKey() string { return itemKey(d.unused(1)) }

// prepared gives each turn of do the new values that the traits ask for.
func (d *wideData) prepared(traits trait, do op) op {
	return func(x *turn) error {
		if traits&newKey != 0 {
			x.i = d.unused(1)
			x.key = itemKey(x.i)
		}
		if traits&newUser != 0 {
			x.user = d.freshKey()
		}
		if traits&newGroup != 0 {
			x.group = d.freshKey()
		}
		return do(x)
	}
}

// pageOf names a page of distinct items, from the turn's on.
func (d *wideData) pageOf(x *turn, name func(i int) string) []string {
	page := make([]string, widePage)
	for j := range page {
		page[j] = name((x.i + j) % d.items)
	}
	return page
}

func (d *wideData) keys(x *turn) []string { return d.pageOf(x, itemKey) }

// forItems shares the first n items among some callers.
func (d *wideData) forItems(ctx context.Context, n, callers int, do op) error {
	return forEach(ctx, n, callers, func(ctx context.Context, i int) error { return do(d.turn(ctx, i)) })
}

// usingUp notes that the calls use up s.
func (d *wideData) usingUp(s supply, calls []wideCall) []wideCall {
	for _, call := range calls {
		d.supplies[call.name] = s
	}
	return calls
}

// An importer stores n items, from the given one on.
type importer func(ctx context.Context, from, n int) error

func (store importer) of(from, n int) task {
	return func(ctx context.Context) error { return store(ctx, from, n) }
}

// importing is the importer of a pattern's Import.
func importing[T any](store func(context.Context, iter.Seq2[T, error], *redkit.ImportOptions) (redkit.ImportReport, error), item func(i int) T) importer {
	return func(ctx context.Context, from, n int) error {
		report, err := store(ctx, generated(n, func(i int) T { return item(from + i) }), nil)
		return cmp.Or(err, expect("imported items", report.Added, n))
	}
}

// oneByOne is the importer of a pattern that has no Import.
func (d *wideData) oneByOne(do op) importer {
	return func(ctx context.Context, from, n int) error {
		return forEach(ctx, n, wideFillers, func(ctx context.Context, i int) error { return do(d.turn(ctx, from+i)) })
	}
}

// fillBoth stores n items for each side, at the same time.
func fillBoth(n int, own, plain importer) task {
	return func(ctx context.Context) error {
		plainDone := make(chan error, 1)
		go func() { plainDone <- plain(ctx, 0, n) }()
		return errors.Join(own(ctx, 0, n), <-plainDone)
	}
}

// inOrder runs tasks one after another, until one fails.
func inOrder(tasks ...task) task {
	return func(ctx context.Context) error {
		for _, t := range tasks {
			if err := t(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// firstImported is beyond the ids that a pattern gives out during a run.
const firstImported = 1 << 30

// importCall imports 100 new items, or 2 large ones.
func (d *wideData) importCall(name string, traits trait, own, plain importer) wideCall {
	n := 100
	if d.bytes > 0 {
		n = 2
	}
	return wideCall{name, traits,
		func(x *turn) error { return own(x, firstImported+d.unused(n), n) },
		func(x *turn) error { return plain(x, firstImported+d.unused(n), n) }}
}

func (d *wideData) reserveCall(reserve func(context.Context, int64) error) wideCall {
	raise := d.script(`if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], ARGV[1]) end return 1`)
	return wideCall{"ReserveIDs", 0, func(x *turn) error { return reserve(x, int64(d.items+x.i)) }, d.plain(raise + " 1 {p}:id $i")}
}
