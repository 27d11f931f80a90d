package routing

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
	"github.com/redkit/redkit/internal/urlpath"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

const lookupName = "routing: Lookup"

var (
	lua    = script.Files(files, "table")
	set    = script.Write("routing: Set", lua("release", "set"), (*script.Reply).None)
	rename = script.Write("routing: Rename", lua("release", "rename"), (*script.Reply).None)
	lookup = script.Read(lookupName, lua("lookup"), (*script.Reply).Text)

	errNoRoute = fmt.Errorf("%s: %w: the path has no route", lookupName, redkit.ErrNotFound)
)

var tables = instance.Declare("routing: New", "routing",
	keys.Layout{Template: "paths", Type: keys.Hash,
		Description: "For each canonical path, its handler and parameters, or `><status> <destination id>`."},
	keys.Layout{Template: "index", Type: keys.SortedSet, Description: "Every path, in byte order."},
	keys.Layout{Template: "destinations", Type: keys.Hash, Description: "For each destination id, its present path."},
	keys.Layout{Template: "arrivals", Type: keys.Hash,
		Description: "For each path that redirects lead to, its destination id."},
	keys.Layout{Template: "sources", Type: keys.SortedSet,
		Description: "`<destination id><path>` for each path that redirects, in byte order."},
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxStale lets Lookup and Handler answer from process memory, with routes
	// and misses up to this old. They take at most 32 MiB, and the Table's own
	// writes show at once. The default, 0, always asks Redis.
	MaxStale time.Duration

	// CaseSensitive makes /News and /news different paths. Everything that
	// shares a table must agree on it.
	CaseSensitive bool
}

// A Table maps URL paths to routes.
type Table struct {
	slot     *script.Slot
	schema   *keys.Schema
	keepCase bool
	records  *stale.Cache[string, string] // by canonical path; "" for a miss
}

// New returns the table with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Table, error) {
	opts := instance.Options(o)
	in, err := tables.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Checks: []script.Arg{script.Duration("MaxStale", opts.MaxStale, 0)},
	})
	if err != nil {
		return nil, err
	}
	return &Table{
		slot: in.Slots[0], schema: in.Schema, keepCase: opts.CaseSensitive,
		records: stale.New(opts.MaxStale, func(path, record string) int { return len(path) + len(record) }),
	}, nil
}

// Schema returns the table's keys, for [keys.Audit].
func (t *Table) Schema() *keys.Schema { return t.schema }

// Set makes path lead to r, in place of any route or redirect that it had. Old
// paths that redirect to it still do. Set is safe to retry.
func (t *Table) Set(ctx context.Context, path string, r Route) error {
	defer t.records.Edited()
	_, err := set.Do(ctx, t.slot, t.canonical("path", path), r.record())
	return err
}

// Rename moves the route at from to the path to. From then on, from and all
// the route's earlier paths redirect there. If to was a redirect, it no longer
// is, so a route can move back.
//
// The error is redkit.ErrNotFound if from has no route, as when it has moved
// already, and redkit.ErrConflict if to has one.
func (t *Table) Rename(ctx context.Context, from, to string) error {
	defer t.records.Edited()
	_, err := rename.Do(ctx, t.slot, t.canonical("from", from), t.canonical("to", to), script.Raw(rand.Text()))
	return err
}

// Lookup returns the route or the redirect at path, or redkit.ErrNotFound.
func (t *Table) Lookup(ctx context.Context, path string) (Match, error) {
	match, _, err := t.resolve(ctx, path)
	return match, err
}

// resolve is Lookup, and also returns the status of a redirect.
func (t *Table) resolve(ctx context.Context, path string) (Match, int, error) {
	canonical := t.canonical("path", path)
	if err := script.Check(lookupName, canonical); err != nil {
		return Match{}, 0, err
	}
	if t.records != nil {
		// A request's path shares memory with its query, which the cache would
		// otherwise keep without counting it.
		canonical = canonical.Map(strings.Clone)
	}
	record, err := t.records.Get(canonical.Value(), func() (string, time.Duration, error) {
		record, err := lookup.Do(ctx, t.slot, canonical)
		return record, 0, err
	})
	if err != nil {
		return Match{}, 0, err
	}
	return readMatch(canonical.Value(), record)
}

func (t *Table) canonical(field, path string) script.Arg {
	return urlpath.Canonical(field, path, t.keepCase)
}
