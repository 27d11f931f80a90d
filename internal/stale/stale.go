// Package stale is the process memory behind Options.MaxStale.
package stale

import (
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
)

const (
	maxBytes   = 32 << 20
	entryBytes = 200 // what an entry takes besides its key and value
)

type entry[V any] struct {
	value   V
	expires time.Duration // since start
	edits   uint64
}

// A Cache holds up to 32 MiB of results, each for a bounded time. A nil Cache
// holds nothing. Values are shared, so callers copy what can be changed.
type Cache[K comparable, V any] struct {
	maxStale time.Duration
	start    time.Time
	edits    atomic.Uint64
	entries  *otter.Cache[K, entry[V]]
}

// New returns a cache, or nil if maxStale is not positive. size estimates the
// bytes that a key and its value take.
func New[K comparable, V any](maxStale time.Duration, size func(K, V) int) *Cache[K, V] {
	if maxStale <= 0 {
		return nil
	}
	// Bounded by size alone, because otter's expiry starts a goroutine.
	return &Cache[K, V]{maxStale: maxStale, start: time.Now(), entries: otter.Must(&otter.Options[K, entry[V]]{
		MaximumWeight: maxBytes,
		Weigher: func(key K, e entry[V]) uint32 {
			return uint32(min(entryBytes+size(key, e.value), math.MaxInt32))
		},
		Executor: func(upkeep func()) { upkeep() },
	})}
}

// Get returns the value for key, from memory or else from load. load also
// returns how long its value is sure to hold, or 0 if it knows of no end.
func (c *Cache[K, V]) Get(key K, load func() (V, time.Duration, error)) (V, error) {
	if c == nil {
		value, _, err := load()
		return value, err
	}
	// Both are read before the load, so that neither a slow reply nor an edit
	// that overtakes it can lengthen an entry's life.
	now, edits := time.Since(c.start), c.edits.Load()
	if e, ok := c.entries.GetIfPresent(key); ok && now < e.expires && e.edits == edits {
		return e.value, nil
	}
	value, holds, err := load()
	if err == nil {
		if holds <= 0 || holds > c.maxStale {
			holds = c.maxStale
		}
		c.entries.Set(owned(key), entry[V]{value, now + holds, edits})
	}
	return value, err
}

// owned copies a string key. It may be a slice of something larger, such as a
// request line, which the cache would otherwise keep without counting it.
func owned[K comparable](key K) K {
	if s, ok := any(&key).(*string); ok {
		*s = strings.Clone(*s)
	}
	return key
}

// Edited makes everything in memory out of date. Call it after each write of
// the instance's own, also a failed one.
func (c *Cache[K, V]) Edited() {
	if c != nil {
		c.edits.Add(1)
	}
}
