package routing

import (
	"context"
	"iter"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/script"
)

var (
	list        = script.Read("routing: All", lua("list"), readPage)
	importEntry = script.Write("routing: Import", lua("import"), (*script.Reply).Text)
)

// An Entry is what the table holds for a path: a route, or else a redirect.
type Entry struct {
	Path string

	// Route has no Handler or Params for a redirect. Its Prefix then says that
	// the paths below redirect too, as they do after the Rename of a prefix.
	Route Route

	// RedirectTo and Status are as in [Table.Redirect].
	RedirectTo string
	Status     int
}

type page struct {
	entries []Entry
	last    string
}

func readPage(r *script.Reply) page {
	p := page{last: r.Text()}
	for r.More() {
		entry := r.List()
		path, rec := entry.Text(), readRecord(&entry)
		if entry.More() {
			rec.prefix = entry.Bool()
		}
		p.entries = append(p.entries, Entry{path, rec.route(), rec.target, rec.status})
	}
	return p
}

// All yields the routes and then the redirects, each in the byte order of their
// paths, which is an order that Import accepts. It reads a page at a time. An
// entry that does not change meanwhile comes exactly once.
func (t *Table) All(ctx context.Context) iter.Seq2[Entry, error] {
	type position struct {
		after     string
		redirects bool
	}
	return cursor.All(func(at position) ([]Entry, position, error) {
		start := "-"
		if at.after != "" {
			start = "(" + at.after
		}
		p, err := list.Do(ctx, t.slot, script.Raw(start), script.Bool(at.redirects))
		if p.last == "" {
			return p.entries, position{redirects: !at.redirects}, err
		}
		return p.entries, position{p.last, at.redirects}, err
	})
}

// Import stores entries at the paths that are free, as [redkit.ImportOptions]
// describes. A redirect that comes before its target is a conflict, and is
// added by the next run.
//
// Unlike Set, Import takes a path such as /blog/*, because a table may hold one.
// It matches only itself.
func (t *Table) Import(ctx context.Context, entries iter.Seq2[Entry, error], o *redkit.ImportOptions) (redkit.ImportReport, error) {
	defer t.records.Edited()
	return importer.Run(ctx, importEntry, t.slot, entries, o, func(e Entry) []script.Arg {
		path := t.unreserved("Path", e.Path)
		if e.RedirectTo == "" {
			return []script.Arg{
				path, e.Route.prefixAt(path), e.Route.record(), {},
				script.Require(e.Status == 0, "Status is set, but RedirectTo is empty"), {}, {}, {},
			}
		}
		to, spelling, spareID := t.target("RedirectTo", e.RedirectTo, path)
		return []script.Arg{
			path, e.Route.prefixAt(path),
			script.Require(e.Route.Handler == "" && len(e.Route.Params) == 0, "both Route and RedirectTo are set"),
			digest(path), redirectStatus("Status", e.Status), to, spelling, spareID,
		}
	})
}
