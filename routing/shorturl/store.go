package shorturl

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/period"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

var (
	lua    = script.Lua(files)
	create = script.Write("shorturl: Create", lua("create"), readLink)
	edit   = script.Write("shorturl: Edit", lua("edit"), readLink)
	remove = script.Write("shorturl: Delete", lua("delete"), (*script.Reply).None)
	get    = script.Read("shorturl: Get", lua("get"), readLink)
	list   = script.Read("shorturl: All", lua("list"), script.All(readListedLink))
)

var stores = instance.Declare("shorturl: New", "shorturl",
	keys.Layout{Template: "link:<code>", Type: keys.Hash,
		Description: "A link's `url`, `created`, `expires`, `cap` and total `visits`."},
	keys.Layout{Template: "days:<code>", Type: keys.Hash, Description: "For each date, a link's visits."},
	keys.Layout{Template: "codes", Type: keys.SortedSet, Description: "Every code, in byte order."},
	keys.Layout{Template: "idempotency:<key>", Type: keys.String, Expires: true,
		Description: "The result of a Create, for 24 hours."},
	instance.SettingsLayout,
)

var redirects = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
	http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// Zone is where the days of the counts begin and end. The default is UTC.
	// It is stored with the first visit. Visit and Daily with another get
	// redkit.ErrConflict.
	Zone *time.Location

	// RedirectStatus is what Handler redirects with: 301, 302, 303, 307 or 308.
	// The default is 302.
	RedirectStatus int
}

// A Store holds short links and their counts.
type Store struct {
	slot   *script.Slot
	schema *keys.Schema
	zone   *time.Location
	status int
	clock  period.Clock
}

// New returns the store with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Store, error) {
	opts := instance.Options(o)
	status := cmp.Or(opts.RedirectStatus, http.StatusFound)
	zone := cmp.Or(opts.Zone, time.UTC)
	in, err := stores.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Settings: []script.Arg{script.Raw(period.Describe(zone))},
		Checks: []script.Arg{
			script.Require(slices.Contains(redirects, status), "RedirectStatus must be 301, 302, 303, 307 or 308"),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Store{slot: in.Slots[0], schema: in.Schema, zone: zone, status: status}, nil
}

// Schema returns the store's keys, for [keys.Audit].
func (s *Store) Schema() *keys.Schema { return s.schema }

// Create stores a link, and never replaces one. The error is redkit.ErrConflict
// if a chosen code is taken, even by a link that has ended.
func (s *Store) Create(ctx context.Context, d Draft) (Link, error) {
	var receiptKey script.Arg
	if d.IdempotencyKey != "" {
		receiptKey = s.key("idempotency:", script.ID("IdempotencyKey", d.IdempotencyKey).Map(keys.Escape))
	}
	for {
		code := codeArg(cmp.Or(d.Code, randomCode()))
		link, err := create.Do(ctx, s.slot, code, s.linkKey(code),
			targetArg(d.URL), script.Time("Expires", d.Expires), capArg(d.MaxVisits), receiptKey)
		if d.Code != "" || !errors.Is(err, redkit.ErrConflict) {
			return link, err
		}
	}
}

// Get returns a link, ended or not, or redkit.ErrNotFound. It counts no visit.
func (s *Store) Get(ctx context.Context, code string) (Link, error) {
	return get.Do(ctx, s.slot, codeArg(code))
}

// All yields every link, ended or not, in the order of their codes. Links may
// be deleted on the way.
func (s *Store) All(ctx context.Context) iter.Seq2[Link, error] {
	return cursor.All(func(after string) ([]Link, string, error) {
		start := "-"
		if after != "" {
			start = "(" + after
		}
		links, err := list.Do(ctx, s.slot, script.Raw(start))
		if len(links) == 0 {
			return nil, "", err
		}
		return links, links[len(links)-1].Code, nil
	})
}

// Edit changes a link and returns it, or redkit.ErrNotFound. The counts stay,
// and a later expiry or a higher cap reopens an ended link. It is safe to retry.
func (s *Store) Edit(ctx context.Context, code string, c Change) (Link, error) {
	checked := codeArg(code)
	return edit.Do(ctx, s.slot, checked, s.linkKey(checked), c.fields())
}

// Delete removes a link with its counts and frees its code, or returns
// redkit.ErrNotFound.
func (s *Store) Delete(ctx context.Context, code string) error {
	checked := codeArg(code)
	_, err := remove.Do(ctx, s.slot, checked, s.linkKey(checked), s.daysKey(checked))
	return err
}

func (s *Store) linkKey(code script.Arg) script.Arg { return s.key("link:", code) }

func (s *Store) daysKey(code script.Arg) script.Arg { return s.key("days:", code) }

func (s *Store) key(kind string, id script.Arg) script.Arg {
	return id.Map(func(id string) string { return s.slot.Prefix() + kind + id })
}
