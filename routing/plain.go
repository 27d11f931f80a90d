package routing

import (
	"context"
	"strings"

	"github.com/redkit/redkit/internal/script"
)

// maxPlain is how many lookups may be in flight as plain commands. A script
// costs Redis more to start and less for each path, so more than these share one.
const maxPlain = 2

var readCandidates = script.Commands(lookupName, func(r *script.Reply) (c candidates) {
	records := r.List()
	c.records = make([]string, records.Len())
	for i := range c.records {
		if !records.Nil() {
			c.records[i] = records.Text()
		}
	}
	if r.More() && !r.Nil() {
		c.caseSensitive = r.Text()
	}
	return c
})

// candidates are what is stored for a lookup. Whatever is missing is "".
type candidates struct {
	records       []string // of the path, and then of those above it
	caseSensitive string
}

// find returns what a canonical path leads to, or nil.
func (t *Table) find(ctx context.Context, path string) (*record, error) {
	defer t.lookups.Add(-1)
	isQuiet := t.lookups.Add(1) <= maxPlain
	// A redirect needs the script anyway, and some tables hold little else.
	if isQuiet && !t.lastRedirected.Load() {
		if rec, settled, err := t.findPlainly(ctx, path); settled || err != nil {
			return rec, err
		}
	}
	rec, err := lookup.Do(ctx, t.slot, script.Raw(path))
	t.lastRedirected.Store(rec != nil && rec.target != "")
	return rec, err
}

// findPlainly settles a route or a miss without a script. One HMGET reads every record
// that could serve the path, so the answer is that of one instant. It leaves to
// the script a redirect, whose target takes another read, and the wording of a conflict.
func (t *Table) findPlainly(ctx context.Context, path string) (rec *record, settled bool, err error) {
	paths := withAncestors(path)
	commands := append(make([]script.Command, 0, 2), script.NewCommand("HMGET", t.pathsKey, paths...))
	if !t.caseTrust.Holds() {
		// The first entry stores the setting, so it is read last: no record is newer.
		commands = append(commands, script.NewCommand("HGET", t.settingsKey, "CaseSensitive"))
	}
	stored, err := readCandidates.Do(ctx, t.slot, commands...)
	if err != nil || stored.caseSensitive != "" && stored.caseSensitive != caseSetting(t.keepCase) {
		return nil, false, err
	}
	if stored.caseSensitive != "" {
		t.caseTrust.Renew()
	}
	for i, packed := range stored.records {
		if packed == "" {
			continue
		}
		route, isRoute := unpackRoute(packed)
		switch {
		case !isRoute:
			return nil, false, nil
		case i == 0:
			return route, true, nil
		case route.prefix:
			route.rest = strings.Clone(path[len(strings.TrimSuffix(paths[i], "/")):])
			return route, true, nil
		}
	}
	return nil, true, nil
}

// withAncestors returns path, and then those above it that can be a prefix, longest first.
func withAncestors(path string) []string {
	depth := strings.Count(path, "/")
	paths := append(make([]string, 0, min(depth, maxDepth)+2), path)
	for path != "/" {
		path = path[:max(strings.LastIndexByte(path, '/'), 1)]
		if depth--; depth <= maxDepth {
			paths = append(paths, path)
		}
	}
	return paths
}
