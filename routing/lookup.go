package routing

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/urlpath"
)

const lookupName = "routing: Lookup"

var (
	lookup     = script.Read(lookupName, lua("lookup"), readFound)
	errNoRoute = fmt.Errorf("%s: %w: the path has no route", lookupName, redkit.ErrNotFound)
)

// A Match is what a path leads to: a route, or else a redirect.
type Match struct {
	// Route is zero for a redirect. Its Params are the caller's to change.
	Route Route

	// Path is the path that was looked up, in canonical form.
	Path string

	// Rest is the part of the path below a prefix route, such as "a/B" of
	// /docs/a/B. It keeps its case, and stays percent-encoded, so that an
	// encoded slash is not a separator.
	Rest string

	// RedirectTo is the path on this site that Path redirects to, or empty.
	RedirectTo string

	// Status is a redirect's status. It is 0 for a page that has moved, which
	// [Table.Handler] sends as 301 or 308.
	Status int
}

// Lookup returns the route or the redirect at path, or else that of the longest
// prefix above it, or redkit.ErrNotFound. A reserved path is never found.
func (t *Table) Lookup(ctx context.Context, path string) (Match, error) {
	canonical := t.canonical("path", path)
	if canonical.Refused() {
		return Match{}, script.Check(lookupName, canonical)
	}
	if t.isReserved(canonical.Value()) {
		return Match{}, errNoRoute
	}
	rec, err := t.records.Get(canonical.Value(), func() (*record, time.Duration, error) {
		rec, err := t.find(ctx, canonical.Value())
		return rec, 0, err
	})
	if err != nil {
		return Match{}, err
	}
	if rec == nil {
		return Match{}, errNoRoute
	}
	match := Match{Route: rec.route(), Path: canonical.Value(), RedirectTo: rec.target, Status: rec.status}
	switch {
	case rec.rest == "":
	case rec.target == "":
		match.Rest = asSpelt(rec.rest, path)[1:]
	default:
		match.RedirectTo = strings.TrimSuffix(rec.target, "/") + asSpelt(rec.rest, path)
	}
	return match, nil
}

// readFound reads the reply of lua/lookup.lua. A miss is nil.
func readFound(r *script.Reply) *record {
	if r.Nil() {
		return nil
	}
	rec := readRecord(r)
	if r.More() {
		rec.rest = r.Text()
	}
	return rec
}

// asSpelt gives rest, the last segments of path, the case that they have there.
// The table knows nothing of them, and they may be a file's name or a token.
func asSpelt(rest, path string) string {
	spelt := urlpath.Canonical("path", path, true)
	if spelt.Refused() { // too long in this case
		return rest
	}
	at := len(spelt.Value())
	for range strings.Count(rest, "/") {
		at = max(strings.LastIndexByte(spelt.Value()[:at], '/'), 0)
	}
	return spelt.Value()[at:]
}
