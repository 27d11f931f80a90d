package routing

import (
	"context"
	"crypto/rand"
	"crypto/sha1"
	"embed"
	"encoding/hex"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
	"github.com/redkit/redkit/internal/urlpath"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	lua      = script.Lua(files)
	set      = script.Write("routing: Set", lua("set"), (*script.Reply).None)
	create   = set.Named("routing: Create")
	rename   = script.Write("routing: Rename", lua("rename"), (*script.Reply).Bool)
	redirect = script.Write("routing: Redirect", lua("redirect"), (*script.Reply).Bool)
	remove   = script.Write("routing: Delete", lua("delete"), (*script.Reply).Bool)
)

var tables = instance.Declare("routing: New", "routing",
	keys.Layout{Template: "paths", Type: keys.Hash,
		Description: "For each canonical path, its handler, parameters and prefix flag, or `><status> <destination id>`."},
	keys.Layout{Template: "index", Type: keys.SortedSet, Description: "Every path, in byte order."},
	keys.Layout{Template: "prefixes", Type: keys.Set, Description: "The paths that also cover those below them."},
	keys.Layout{Template: "destinations", Type: keys.Hash, Description: "For each destination id, its present path."},
	keys.Layout{Template: "arrivals", Type: keys.Hash,
		Description: "For each path that redirects lead to, its destination id."},
	keys.Layout{Template: "sources", Type: keys.SortedSet,
		Description: "`<destination id><path>` for each path that redirects, in byte order."},
	instance.SettingsLayout,
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxStale lets Lookup and Handler answer from process memory, with routes
	// and misses up to this old. They take at most 32 MiB, and the Table's own
	// writes show at once. The default, 0, always asks Redis.
	MaxStale time.Duration

	// CaseSensitive makes /News and /news different paths. It is stored with the
	// table, and a call with the other value gets redkit.ErrConflict.
	CaseSensitive bool

	// Reserved paths, and those below them, belong to the application, such as
	// /admin. They cannot get an entry and no prefix covers them, but a redirect
	// may lead to them, and keeps their spelling. "/" reserves only itself.
	Reserved []string
}

// A Table maps URL paths to routes.
type Table struct {
	slot     *script.Slot
	schema   *keys.Schema
	keepCase bool
	reserved []script.Arg
	records  *stale.Cache[string, *record] // by canonical path; nil for a miss

	pathsKey, settingsKey string
	caseTrust             instance.Trust // in the stored CaseSensitive
	lookups               atomic.Int64   // in flight
	lastRedirected        atomic.Bool    // the latest lookup found a redirect
}

// New returns the table with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Table, error) {
	opts := instance.Options(o)
	var reserved []script.Arg
	for _, path := range opts.Reserved {
		canonical := urlpath.Canonical("Reserved", path, opts.CaseSensitive)
		if hasWildcard(canonical.Value()) {
			canonical = script.Invalid("Reserved %s has a wildcard; a path alone also reserves those below it", path)
		}
		reserved = append(reserved, canonical)
	}
	in, err := tables.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Settings: []script.Arg{script.Raw(caseSetting(opts.CaseSensitive))},
		Checks:   append([]script.Arg{script.Duration("MaxStale", opts.MaxStale, 0)}, reserved...),
	})
	if err != nil {
		return nil, err
	}
	return &Table{
		slot: in.Slots[0], schema: in.Schema, keepCase: opts.CaseSensitive,
		reserved: reserved, records: stale.New(opts.MaxStale, sizeOf),
		pathsKey: in.Slots[0].Prefix() + "paths", settingsKey: in.Slots[0].Prefix() + "settings",
	}, nil
}

// caseSetting is Options.CaseSensitive as it is stored.
func caseSetting(keepCase bool) string { return strconv.FormatBool(keepCase) }

// Schema returns the table's keys, for [keys.Audit].
func (t *Table) Schema() *keys.Schema { return t.schema }

// Set makes path lead to r, in place of any route or redirect that it had. Old
// paths that redirect to it still do. Set is safe to retry.
func (t *Table) Set(ctx context.Context, path string, r Route) error {
	return t.put(ctx, set, path, r, false)
}

// Create is Set for a path that is free. The error is redkit.ErrConflict if the
// path has a route or a redirect of its own.
func (t *Table) Create(ctx context.Context, path string, r Route) error {
	return t.put(ctx, create, path, r, true)
}

func (t *Table) put(ctx context.Context, op *script.Op[struct{}], path string, r Route, ifFree bool) error {
	defer t.records.Edited()
	at := t.writable("path", path)
	_, err := op.Do(ctx, t.slot, at, r.record(), r.prefixAt(at), script.Bool(ifFree))
	return err
}

// Rename moves the route at from to the path to. From then on, from and all
// the route's earlier paths redirect there. If to was a redirect, it no longer
// is, so a route can move back. The paths that a prefix route served redirect
// to the same place below to. Entries below from stay where they are.
//
// The error is redkit.ErrNotFound if from has no route, as when it has moved
// already, and redkit.ErrConflict if to has one.
func (t *Table) Rename(ctx context.Context, from, to string) error {
	source, target := t.canonical("from", from), t.writable("to", to)
	return t.inSteps(ctx, rename, source, digest(source), target, digest(target),
		script.Raw(tooDeep("to", target)), script.Raw(rand.Text()))
}

// Redirect makes from redirect to the path to, in place of any route or
// redirect that it had. The status is 301, 302, 303, 307 or 308, or 0 for what
// Rename sends. If to is itself a redirect, from leads to its target, and the
// paths that redirected to from follow along, so each takes one hop. The
// redirect follows its target through every Rename. A reserved target keeps its
// case, Unicode form and trailing slash.
//
// The error is redkit.ErrNotFound unless to has an entry or is reserved, and
// redkit.ErrConflict if to redirects to from. Redirect is safe to retry.
func (t *Table) Redirect(ctx context.Context, from, to string, status int) error {
	source := t.writable("from", from)
	target, spelling, spareID := t.target("to", to, source)
	return t.inSteps(ctx, redirect, source, digest(source), redirectStatus("status", status), target, spelling, spareID)
}

// Delete removes the route or the redirect at path, and every redirect that
// leads to it. The error is redkit.ErrNotFound if path has neither.
//
// The redirects go first, 100 in a round trip, so after an error none dangles
// and another call finishes the work.
func (t *Table) Delete(ctx context.Context, path string) error {
	at := t.canonical("path", path)
	return t.inSteps(ctx, remove, at, digest(at))
}

// inSteps repeats a write for as long as it says that work is left.
func (t *Table) inSteps(ctx context.Context, op *script.Op[bool], args ...script.Arg) error {
	defer t.records.Edited()
	for {
		if more, err := op.Do(ctx, t.slot, args...); err != nil || !more {
			return err
		}
	}
}

func (t *Table) canonical(field, path string) script.Arg {
	return urlpath.Canonical(field, path, t.keepCase)
}

// unreserved is a path that may hold an entry.
func (t *Table) unreserved(field, path string) script.Arg {
	canonical := t.canonical(field, path)
	if t.isReserved(canonical.Value()) {
		return script.Invalid("%s %s is reserved", field, canonical.Value())
	}
	return canonical
}

// writable is a path that may get a new entry.
func (t *Table) writable(field, path string) script.Arg {
	canonical := t.unreserved(field, path)
	if hasWildcard(canonical.Value()) {
		return script.Invalid("%s %s has a wildcard; to serve the paths below one, set Route.Prefix", field, path)
	}
	return canonical
}

// hasWildcard reports whether a canonical path has a segment that is * or is in
// braces. Other routers take those for patterns, and a table would not.
func hasWildcard(path string) bool {
	for segment := range strings.SplitSeq(path, "/") {
		inBraces := strings.HasPrefix(segment, "%7B") && strings.HasSuffix(segment, "%7D")
		if inBraces || segment == "*" {
			return true
		}
	}
	return false
}

// target is a path that from may redirect to, its spelling if it is reserved, and
// an id in case it is not a destination yet.
func (t *Table) target(field, path string, from script.Arg) (to, spelling, spareID script.Arg) {
	if to = t.canonical(field, path); !to.Refused() && to.Value() == from.Value() {
		to = script.Invalid("%s is the path that redirects, so this is a loop", field)
	}
	if t.isReserved(to.Value()) {
		spelling = script.Raw(urlpath.Spelling(path))
	}
	id := rand.Text()
	if spelling.Value() != "" && spelling.Value() != to.Value() {
		id = digest(to).Value() + id
	}
	return to, spelling, script.Raw(id)
}

// digest is what the destination ids of a canonical path's other spellings start with.
func digest(path script.Arg) script.Arg {
	sum := sha1.Sum([]byte(path.Value()))
	return script.Raw(hex.EncodeToString(sum[:]))
}

func (t *Table) isReserved(path string) bool {
	for _, reserved := range t.reserved {
		if rest, ok := strings.CutPrefix(path, reserved.Value()); ok && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}
