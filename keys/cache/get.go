package cache

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
)

// The pauses between looks at another process's load.
const (
	firstPause = 2 * time.Millisecond
	lastPause  = 50 * time.Millisecond
)

// Get returns the value of key, from load if it is not cached. To say that
// there is none, load returns redkit.ErrNotFound, and then so does Get. Other
// errors, and panics, are returned as errors and never cached.
//
// Concurrent misses share one load. It must use the context that it is given,
// which has the first caller's values and ends when the last caller has left.
func (c *Cache[T]) Get(ctx context.Context, key string, load func(ctx context.Context, key string) (T, error)) (T, error) {
	if err := script.Check("cache: Get", instance.AnyKey(key), script.Require(load != nil, "the loader is nil")); err != nil {
		return *new(T), err
	}
	// A hit needs none of the bookkeeping of a read that may load.
	first := c.first(ctx, key)
	if value, ok := c.hit(first); ok {
		return value, nil
	}
	values, err := c.get(ctx, "cache: Get", []string{key}, []entry{first}, func(ctx context.Context, _ []string) (map[string]T, error) {
		value, err := load(ctx, key)
		if errors.Is(err, redkit.ErrNotFound) {
			return nil, nil
		}
		return map[string]T{key: value}, err
	})
	value, ok := values[key]
	if err == nil && !ok {
		err = fmt.Errorf("cache: Get: %w", redkit.ErrNotFound)
	}
	return value, err
}

// GetMany is [Cache.Get] for up to 1,000 keys. It gives load the keys that are
// neither cached nor being loaded, in one call, and calls it again for any that
// another process fails to load. A key that load leaves out is not found, and
// is left out of the result.
func (c *Cache[T]) GetMany(ctx context.Context, keys []string, load func(ctx context.Context, keys []string) (map[string]T, error)) (map[string]T, error) {
	const op = "cache: GetMany"
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	if err := errors.Join(checkKeys(op, keys), script.Check(op, script.Require(load != nil, "the loader is nil"))); err != nil {
		return nil, err
	}
	return c.get(ctx, op, keys, c.lookAll(ctx, keys), load)
}

// get goes on from the first look at keys, which found entries.
func (c *Cache[T]) get(ctx context.Context, op string, keys []string, entries []entry, load loader[T]) (map[string]T, error) {
	r := read[T]{c, load, make(map[string]T, len(keys)), map[string]*flight{}}
	defer c.leave(r.seats)
	if err := r.run(ctx, keys, entries); err != nil {
		return nil, fmt.Errorf("%s: %w", op, err)
	}
	return r.values, nil
}

// A read is one call to Get or GetMany.
type read[T any] struct {
	cache  *Cache[T]
	load   loader[T]
	values map[string]T
	seats  map[string]*flight
}

func (r *read[T]) run(ctx context.Context, keys []string, entries []entry) error {
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		for _, e := range entries {
			if e.refusal != nil {
				return e.refusal
			}
		}
		keys = r.round(ctx, keys, entries, time.Since(start) >= r.cache.opts.Patience)
		if len(keys) == 0 {
			return r.collect(ctx)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
		entries = r.cache.lookAll(ctx, keys)
	}
}

// round acts on the entries of keys, and returns those that another process is loading.
func (r *read[T]) round(ctx context.Context, keys []string, entries []entry, impatient bool) (waiting []string) {
	c := r.cache
	var turns []turn
	mayLoad := map[string]bool{}
	for i, e := range entries {
		key := keys[i]
		if value, ok := c.hit(e); ok {
			r.values[key] = value
			continue
		}
		if e.kind == found {
			e = c.look(ctx, key, true)
		}
		if e.kind != absent {
			turns = append(turns, turn{key, e.body})
			mayLoad[key] = e.kind != loading || impatient
		}
		if e.kind == yourTurn && ctx.Err() != nil {
			go c.fill(ctx, turn{key, e.body}, "", false, false)
		}
	}
	if ctx.Err() == nil {
		c.board(ctx, turns, mayLoad, r.seats, r.load)
	}
	for _, t := range turns {
		if r.seats[t.key] == nil {
			waiting = append(waiting, t.key)
		}
	}
	return waiting
}

// collect waits for the flights, and takes a copy of each value.
func (r *read[T]) collect(ctx context.Context) (err error) {
	for key, f := range r.seats {
		select {
		case <-f.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if f.err != nil {
			return f.err
		}
		if body, ok := f.bodies[key]; ok {
			if r.values[key], err = decode[T](body); err != nil {
				return fmt.Errorf("%w: the value does not read back from JSON: %w", redkit.ErrInvalid, err)
			}
		}
	}
	return nil
}
