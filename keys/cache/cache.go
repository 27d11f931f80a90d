package cache

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/codec"
	"github.com/redkit/redkit/internal/guard"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	lua        = script.Lua(files)
	look       = script.Write("cache: look up", lua("look"), readEntry)
	get        = script.Commands("cache: look up", readEntry)
	hits       = script.Read("cache: look up", lua("hits"), script.All(readEntry))
	fill       = script.Write("cache: store", lua("fill"), (*script.Reply).None)
	set        = script.Write("cache: Set", lua("set"), (*script.Reply).None)
	invalidate = script.Write("cache: Invalidate", lua("invalidate"), (*script.Reply).None)
)

var caches = instance.Declare("cache: New", "entries",
	keys.Layout{Template: "<key>", Type: keys.String, Expires: true,
		Description: "A value, a \"not found\" or the token of a load, after its deadline and a value's shape."},
	instance.ShardsLayout,
).Disposable()

// Options adjusts [New].
type Options struct {
	// Namespace is the space whose cache space holds the keys. It may not have
	// a hash tag.
	Namespace keys.Space

	// Shards spreads the keys over this many Cluster slots. The default is 1.
	// While the cache has entries, a process with another number gets
	// redkit.ErrConflict.
	Shards int

	// NotFoundTTL is how long "not found" is cached. The default, 0, is never.
	NotFoundTTL time.Duration

	// Timeout is how long a read waits for Redis before it goes to the loader.
	// The default is 250 ms.
	Timeout time.Duration

	// Patience is how long a read waits for another process's load before it
	// loads too. The default is 3 seconds.
	Patience time.Duration

	// LoadTimeout ends a loader's context. The default is a minute.
	LoadTimeout time.Duration

	// MaxSize is the largest encoded value, in bytes. A loaded value that is
	// larger is returned and not stored. The default is 1 MiB.
	MaxSize int

	// OnError, if set, hears of the failures that reads work around. It may be
	// called concurrently.
	OnError func(error)
}

// A Cache holds values of type T. A string or []byte is stored as it is, and
// any other type as JSON. Each caller gets a copy of its own, decoded from
// those bytes on a miss as on a hit. A value that would not come back equal is
// redkit.ErrInvalid, and one that was stored for another shape of type is a miss.
type Cache[T any] struct {
	in     instance.Instance
	shards *instance.ShardCheck
	shape  string
	ttl    time.Duration
	opts   Options
	health []health // by shard

	mu      sync.Mutex
	flights map[turn]*flight
}

// New returns the cache with this name. An entry lasts a random 90 to 100% of
// ttl, so that entries stored together do not expire together.
func New[T any](rdb redis.UniversalClient, name string, ttl time.Duration, o *Options) (*Cache[T], error) {
	opts := instance.Options(o)
	opts.Timeout = cmp.Or(opts.Timeout, 250*time.Millisecond)
	opts.Patience = cmp.Or(opts.Patience, 3*time.Second)
	opts.LoadTimeout = cmp.Or(opts.LoadTimeout, time.Minute)
	opts.MaxSize = cmp.Or(opts.MaxSize, 1<<20)
	onError, shape := opts.OnError, codec.Shape[T]()
	opts.OnError = func(err error) {
		if onError != nil {
			_ = guard.Call(func() { onError(err) }) // there is nobody else to tell
		}
	}
	in, err := caches.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace, Shards: opts.Shards,
		Settings: []script.Arg{
			script.Duration("Patience", opts.Patience, time.Millisecond),
			script.Int((opts.Patience + opts.LoadTimeout).Microseconds()),
			script.Raw(shape),
		},
		Checks: []script.Arg{
			script.Duration("ttl", ttl, time.Millisecond),
			script.Duration("NotFoundTTL", opts.NotFoundTTL, 0),
			script.Duration("Timeout", opts.Timeout, time.Millisecond),
			script.Duration("LoadTimeout", opts.LoadTimeout, time.Millisecond),
			script.Range("MaxSize", opts.MaxSize, 1, 256<<20),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Cache[T]{
		in: in, shards: in.CheckShards(), shape: shape,
		ttl: ttl, opts: opts, health: make([]health, len(in.Slots)), flights: map[turn]*flight{},
	}, nil
}

// Schema returns the cache's keys, for [keys.Audit].
func (c *Cache[T]) Schema() *keys.Schema { return c.in.Schema }

// Set stores value under key. No load that began earlier overwrites it.
func (c *Cache[T]) Set(ctx context.Context, key string, value T) error {
	body, err := encode(value)
	if err != nil {
		return fmt.Errorf("cache: Set: %w", err)
	}
	slot, name := c.locate(key)
	stored := script.Text("value", body, c.opts.MaxSize)
	if err := c.shards.Before(ctx, set.Name(), c.lasts(), name, stored); err != nil {
		return err
	}
	_, err = set.Do(ctx, slot, name, jitter(c.ttl), stored)
	return err
}

// Invalidate removes up to 1,000 keys, and keeps loads that began earlier from
// being stored. Call it after the database has committed. After an error the
// old values may remain, and the call is safe to repeat.
func (c *Cache[T]) Invalidate(ctx context.Context, keys ...string) error {
	if err := checkKeys("cache: Invalidate", keys); err != nil {
		return err
	}
	if err := c.shards.Before(ctx, invalidate.Name(), 0); err != nil {
		return err
	}
	return cmp.Or(inParallel(keys, func(key string) error {
		slot, name := c.locate(key)
		_, err := invalidate.Do(ctx, slot, name)
		return err
	})...)
}

// locate returns the slot and the Redis key of an entry.
func (c *Cache[T]) locate(key string) (*script.Slot, script.Arg) {
	slot := c.in.Slot(key)
	return slot, instance.AnyKey(key).Map(func(part string) string { return slot.Prefix() + part })
}

func checkKeys(op string, keys []string) error {
	checks := []script.Arg{script.Range("the number of keys", len(keys), 0, script.MaxPage)}
	for _, key := range keys {
		checks = append(checks, instance.AnyKey(key))
	}
	return script.Check(op, checks...)
}

func jitter(ttl time.Duration) script.Arg {
	return script.Int((ttl - rand.N(ttl/10+1)).Microseconds())
}

// inParallel makes its calls at once, so that they share script calls.
func inParallel[In, Out any](items []In, do func(In) Out) []Out {
	if len(items) == 1 {
		return []Out{do(items[0])}
	}
	results := make([]Out, len(items))
	var wg sync.WaitGroup
	for i, item := range items {
		wg.Go(func() { results[i] = do(item) })
	}
	wg.Wait()
	return results
}

// lasts returns the longest that an entry is kept.
func (c *Cache[T]) lasts() time.Duration {
	return max(c.ttl, c.opts.NotFoundTTL) + c.opts.LoadTimeout
}
