package cache

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

// The kinds of entry, as in lua/entry.lua and lua/look.lua.
const (
	found       = "v"
	absent      = "n"
	loading     = "l"
	yourTurn    = "t"
	unreachable = "" // Redis gave no answer
)

type entry struct{ kind, body string }

func readEntry(r *script.Reply) entry { return entry{r.Text(), r.Text()} }

// health lets one read at a time try a shard that has timed out, so that the
// others do not wait for it.
type health struct{ silent, probing atomic.Bool }

func (c *Cache[T]) look(ctx context.Context, key string, discard bool) entry {
	h := &c.health[c.in.Shard(key)]
	if h.silent.Load() {
		if !h.probing.CompareAndSwap(false, true) {
			return entry{kind: unreachable}
		}
		defer h.probing.Store(false)
	}
	bounded, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()
	giveBack := func(late entry) {
		if late.kind == yourTurn {
			c.fill(ctx, turn{key, late.body}, "", false, false)
		}
	}
	e, err := look.Claim(bounded, c.in.Slot(key), giveBack, instance.AnyKey(key), script.Int(rand.Int64()), script.Bool(discard))
	if err != nil && ctx.Err() != nil {
		return e
	}
	if silent := errors.Is(err, context.DeadlineExceeded); silent != h.silent.Load() {
		h.silent.Store(silent)
	}
	if err != nil {
		c.opts.OnError(err)
	}
	return e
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
	_, err := fill.Do(ctx, c.in.Slot(t.key), instance.AnyKey(t.key), script.Raw(t.token), script.Raw(kind), life, script.Raw(body))
	if err != nil {
		c.opts.OnError(err)
	}
}
