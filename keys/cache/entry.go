package cache

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
)

// The kinds of entry, as in lua/lib/entry.lua and lua/look.lua.
const (
	found       = "v"
	absent      = "n"
	loading     = "l"
	yourTurn    = "t"
	missing     = "m"
	unreachable = "" // Redis gave no answer
)

type entry struct {
	kind, shape, body string
	refusal           error // set if this process may not use the cache
}

func readEntry(r *script.Reply) entry {
	if r.Nil() {
		return entry{kind: missing}
	}
	head, body, _ := strings.Cut(r.Text(), " ")
	_, shape, _ := strings.Cut(head, ".")
	return entry{kind: head[:min(len(head), 1)], shape: shape, body: body}
}

// health lets one read at a time try a shard that has timed out, so that the
// others do not wait for it.
type health struct{ silent, probing atomic.Bool }

// ask makes a call to a shard, within the timeout, unless the shard is silent. The
// only failure that it returns is the one that a read must not work around. lasts is
// 0 for a call that stores nothing.
func (c *Cache[T]) ask(ctx context.Context, shard int, lasts time.Duration, call func(context.Context) error) (answered bool, refusal error) {
	h := &c.health[shard]
	if h.silent.Load() {
		if !h.probing.CompareAndSwap(false, true) {
			return false, nil
		}
		defer h.probing.Store(false)
	}
	bounded := script.Within(ctx, c.opts.Timeout)
	err := c.shards.Before(bounded, look.Name(), lasts)
	if errors.Is(err, redkit.ErrConflict) {
		return false, err
	}
	if err == nil {
		err = call(bounded)
	}
	if err != nil && ctx.Err() != nil {
		return false, nil
	}
	if silent := errors.Is(err, context.DeadlineExceeded); silent != h.silent.Load() {
		h.silent.Store(silent)
	}
	if err != nil {
		c.opts.OnError(err)
	}
	return err == nil, nil
}

// first is the first look at a key. A plain GET serves a hit, and a "not found".
func (c *Cache[T]) first(ctx context.Context, key string) (e entry) {
	answered, refusal := c.ask(ctx, c.in.Shard(key), 0, func(ctx context.Context) (err error) {
		slot, name := c.locate(key)
		e, err = get.Do(ctx, slot, script.NewCommand("GET", name.Value()))
		return err
	})
	// Only an entry that names a shape has an exact TTL.
	if isResult := e.kind == found || e.kind == absent; !answered || isResult && e.shape != "" {
		e.refusal = refusal
		return e
	}
	return c.look(ctx, key, false)
}

func (c *Cache[T]) look(ctx context.Context, key string, discard bool) (e entry) {
	giveBack := func(late entry) {
		if late.kind == yourTurn {
			c.fill(ctx, turn{key, late.body}, "", false, false)
		}
	}
	_, refusal := c.ask(ctx, c.in.Shard(key), c.lasts(), func(ctx context.Context) (err error) {
		slot, name := c.locate(key)
		e, err = look.Claim(ctx, slot, giveBack, name, script.Int(rand.Int64()), script.Bool(discard))
		return err
	})
	e.refusal = refusal
	return e
}

// lookAll is look for each of keys. It reads the hits among several with one call
// for each shard, and looks only at the others one by one.
func (c *Cache[T]) lookAll(ctx context.Context, keys []string) []entry {
	if len(keys) == 1 {
		return []entry{c.first(ctx, keys[0])}
	}
	entries, byShard := make([]entry, len(keys)), map[int][]int{}
	for i, key := range keys {
		byShard[c.in.Shard(key)] = append(byShard[c.in.Shard(key)], i)
	}
	inParallel(slices.Collect(maps.Keys(byShard)), func(shard int) struct{} {
		places, names := byShard[shard], make([]script.Arg, len(byShard[shard]))
		for n, i := range places {
			_, names[n] = c.locate(keys[i])
		}
		var got []entry
		answered, refusal := c.ask(ctx, shard, 0, func(ctx context.Context) (err error) {
			got, err = hits.Do(ctx, c.in.Slots[shard], script.Pack(names...))
			return err
		})
		entries[places[0]].refusal = refusal
		if answered {
			for n := range min(len(got), len(places)) {
				entries[places[n]] = got[n]
			}
			inParallel(slices.DeleteFunc(places, func(i int) bool { return entries[i].kind == found }), func(i int) struct{} {
				entries[i] = c.look(ctx, keys[i], false)
				return struct{}{}
			})
		}
		return struct{}{}
	})
	return entries
}

// fill ends a turn. It stores what was loaded, or else passes the turn on.
func (c *Cache[T]) fill(ctx context.Context, t turn, body string, loaded, exists bool) {
	if t.token == "" {
		return
	}
	kind, life := loading, script.Int(0)
	tooLarge := script.Check("cache: store", script.Text("value", body, c.opts.MaxSize))
	switch {
	case tooLarge != nil:
		c.opts.OnError(tooLarge)
		body = t.token
	case loaded && exists:
		kind, life = found, jitter(c.ttl)
	case loaded && c.opts.NotFoundTTL > 0:
		kind, life = absent, jitter(c.opts.NotFoundTTL)
	default:
		body = t.token
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.opts.Timeout)
	defer cancel()
	slot, name := c.locate(t.key)
	_, err := fill.Do(ctx, slot, name, script.Raw(t.token), script.Raw(kind), life, script.Raw(body))
	if err != nil {
		c.opts.OnError(err)
	}
}
