package cache

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/redkit/redkit/internal/guard"
)

// A turn is the right to fill an entry. Without Redis there is no token, and
// nothing shows that a load is current, so it is neither shared nor stored.
type turn struct{ key, token string }

// A flight is one call to a loader, which lasts while anyone waits for it.
type flight struct {
	ctx     context.Context
	cancel  context.CancelFunc
	turns   []turn
	waiters int // guarded by the cache's mutex, and counted once for each key

	done   chan struct{}
	bodies map[string]string
	err    error
}

// board puts a caller on the flight for each turn. Turns that have none go on
// one new flight if mayLoad says so, and are otherwise left out of seats.
func (c *Cache[T]) board(ctx context.Context, turns []turn, mayLoad map[string]bool, seats map[string]*flight, load loader[T]) {
	if len(turns) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var own *flight
	for _, t := range turns {
		f := c.flights[t]
		if f == nil || f.ctx.Err() != nil {
			if !mayLoad[t.key] {
				continue
			}
			if own == nil {
				own = &flight{done: make(chan struct{})}
				own.ctx, own.cancel = context.WithTimeout(context.WithoutCancel(ctx), c.opts.LoadTimeout)
			}
			f, own.turns = own, append(own.turns, t)
			if t.token != "" {
				c.flights[t] = f
			}
		}
		f.waiters++
		seats[t.key] = f
	}
	if own != nil {
		go c.fly(own, load)
	}
}

func (c *Cache[T]) leave(seats map[string]*flight) {
	if len(seats) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range seats {
		if f.waiters--; f.waiters == 0 {
			f.cancel()
		}
	}
}

func (c *Cache[T]) fly(f *flight, load loader[T]) {
	returned := false
	defer func() {
		// No caller's recover covers this goroutine.
		if !returned {
			f.err = fmt.Errorf("the loader panicked: %v\n%s", recover(), debug.Stack())
		}
		c.land(f)
	}()
	f.bodies, f.err = load.encoded(f.ctx, f.turns)
	returned = true
}

// land stores the results before it wakes the waiters, so their next read hits.
func (c *Cache[T]) land(f *flight) {
	inParallel(f.turns, func(t turn) struct{} {
		body, exists := f.bodies[t.key]
		c.fill(f.ctx, t, body, f.err == nil, exists)
		return struct{}{}
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range f.turns {
		if c.flights[t] == f {
			delete(c.flights, t)
		}
	}
	close(f.done)
}

type loader[T any] func(ctx context.Context, keys []string) (map[string]T, error)

func (load loader[T]) encoded(ctx context.Context, turns []turn) (map[string]string, error) {
	keys := make([]string, len(turns))
	for i, t := range turns {
		keys[i] = t.key
	}
	values, err := load(ctx, keys)
	if err != nil {
		return nil, guard.Error(err)
	}
	// What a loader returns after its context has ended may be incomplete.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	bodies := make(map[string]string, len(values))
	for key, value := range values {
		if bodies[key], err = encode(value); err != nil {
			return nil, err
		}
	}
	return bodies, nil
}
