package chatwall

import (
	"cmp"
	"embed"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var lua = script.Lua(files)

var stores = instance.Declare("chatwall: New", "chatwall", append(postLayouts, viewerLayouts...)...)

var postLayouts = []keys.Layout{
	{Template: "ids", Type: keys.String, Description: "The last id given to a post."},
	{Template: "posts", Type: keys.Hash, Description: "Posts of up to 2 KiB, by id."},
	{Template: "large", Type: keys.Hash, Description: "Larger posts, by id."},
	{Template: "walls", Type: keys.SortedSet, Description: "The names of the walls."},
	{Template: "wall:<wall>", Type: keys.SortedSet, Description: "The ids of a wall's posts."},
	{Template: "author:<author>", Type: keys.Set, Description: "The ids of an author's posts."},
	{Template: "log:<wall>", Type: keys.List,
		Description: "A wall's latest events, each a kind, a post's id and a random value."},
	{Template: "changes", Type: keys.List,
		Description: "For each of the latest writes, a random value and the walls that it changed."},
	{Template: "trimmed", Type: keys.Hash, Description: "How many entries each log has dropped."},
	{Template: "trash", Type: keys.List, Description: "The batches of posts that deleted walls have left to erase."},
	{Template: "trash:<batch>", Type: keys.SortedSet, Description: "The ids of a deleted wall's posts, until they are erased."},
	{Template: "once:<key>", Type: keys.String, Expires: true,
		Description: "The post that an idempotency key made."},
}

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxBody is the size of the largest body, up to 1 MiB. The default is 64 KiB.
	MaxBody int

	// MaxPosts caps each wall. A post that is made on a full wall, or moved to
	// it, deletes the wall's oldest, text and all. A wall that is far over the cap
	// shrinks to it over several posts. The default, 0, trims nothing.
	MaxPosts int

	// LogSize is how many of a wall's events are sure to be kept for watchers
	// that are behind, up to 100,000. The default is 1,000. Posts stay regardless.
	LogSize int

	// IdempotencyWindow is how long Draft.IdempotencyKey is remembered. The
	// default is 24 hours.
	IdempotencyWindow time.Duration

	// ViewerTTL is how long a viewer's session lasts without a heartbeat. The
	// default is 45 seconds.
	ViewerTTL time.Duration

	// Logger hears when watchers lose Redis. The default is slog.Default().
	Logger *slog.Logger
}

// A Store is a set of walls, between which posts can move. A wall needs no
// creating: one that nobody has posted to is empty.
type Store struct {
	slot              *script.Slot
	schema            *keys.Schema
	maxBody           int
	viewerTTL         time.Duration
	capped            bool // by MaxPosts
	idempotencyWindow script.Arg
	logger            *slog.Logger
	copies            *otter.Cache[window, snapshot]

	mu  sync.Mutex
	hub *hub // nil while nobody watches
}

// New returns the store with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Store, error) {
	opts := instance.Options(o)
	maxBody := cmp.Or(opts.MaxBody, script.MaxBody)
	viewerTTL := cmp.Or(opts.ViewerTTL, defaultViewerTTL)
	window := script.Duration("IdempotencyWindow", cmp.Or(opts.IdempotencyWindow, 24*time.Hour), time.Millisecond)
	in, err := stores.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Settings: []script.Arg{
			script.Range("LogSize", cmp.Or(opts.LogSize, 1000), 1, 100_000),
			script.Range("MaxPosts", opts.MaxPosts, 0, math.MaxInt32),
			script.Duration("ViewerTTL", viewerTTL, 100*time.Millisecond),
		},
		Checks: []script.Arg{script.Range("MaxBody", maxBody, 1, 1<<20), window},
	})
	if err != nil {
		return nil, err
	}
	return &Store{
		slot: in.Slots[0], schema: in.Schema, maxBody: maxBody, viewerTTL: viewerTTL, capped: opts.MaxPosts > 0,
		idempotencyWindow: window, logger: opts.Logger, copies: newCopies(),
	}, nil
}

// Schema returns the store's keys, for [keys.Audit].
func (s *Store) Schema() *keys.Schema { return s.schema }

// keyPart is a wall or an author as scripts take it.
func keyPart(field, id string) script.Arg { return script.ID(field, id).Map(keys.Escape) }

// key returns the store's key of a kind, such as "wall:", for a keyPart.
func (s *Store) key(kind string, part script.Arg) script.Arg {
	return part.Map(func(name string) string { return s.slot.Prefix() + kind + name })
}

// readKeyPart undoes keyPart.
func readKeyPart(r *script.Reply) string {
	id, err := url.PathUnescape(r.Text())
	if err != nil {
		r.Fail(err)
	}
	return id
}

// random is the value that tells a log entry from one that takes its number
// after a failover. Lua has no randomness of its own.
func random() script.Arg { return script.Raw(strconv.FormatUint(rand.Uint64(), 36)) }
