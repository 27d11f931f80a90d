package keys

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// cachePart is a part that Escape never returns.
const cachePart = "~cache:"

// A CacheSpace is a space for disposable data. Its keys have the part ~cache,
// which no id or template can spell, so it never holds a durable key. The zero
// CacheSpace is the cache of the zero Space.
type CacheSpace struct {
	above, below Space
}

// Cache returns the cache space of s. The spaces below s have their own.
func (s Space) Cache() CacheSpace { return CacheSpace{above: s} }

// Sub returns the cache space below c whose keys go on with parts.
func (c CacheSpace) Sub(parts ...string) CacheSpace {
	return CacheSpace{c.above, c.below.Sub(parts...)}
}

// Key is [Space.Key] in the cache space.
func (c CacheSpace) Key(parts ...string) string { return c.Space().Key(parts...) }

// Space returns c as a plain Space, for tags, parsing, schemas and audits.
// Every key built from it is disposable, so redkit refuses it as a Namespace.
func (c CacheSpace) Space() Space { return Space{c.above.prefix + cachePart + c.below.prefix} }

// String returns the prefix without its last colon, such as "shop:~cache".
func (c CacheSpace) String() string { return c.Space().String() }

// Purge is [Purge] for the cache space, and so deletes only disposable keys.
func (c CacheSpace) Purge(ctx context.Context, rdb redis.UniversalClient, o *PurgeOptions) (int, error) {
	return Purge(ctx, rdb, c.Space(), o)
}
