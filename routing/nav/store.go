package nav

import (
	"context"
	"embed"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
	"github.com/redkit/redkit/keys"
)

//go:embed lua
var files embed.FS

const menusName, linksName = "nav: Menus", "nav: Links"

var (
	lua     = script.Lua(files)
	put     = script.Write("nav: Put", lua("put"), (*script.Reply).None)
	move    = script.Write("nav: Move", lua("move"), (*script.Reply).None)
	remove  = script.Write("nav: Remove", lua("remove"), (*script.Reply).None)
	replace = script.Write("nav: Replace", lua("replace"), (*script.Reply).None)
	read    = script.Commands(menusName, readMenus)
	readOne = read.Named(linksName)
)

var stores = instance.Declare("nav: New", "nav",
	keys.Layout{Template: "menus", Type: keys.Hash,
		Description: "For each menu, a line for each link: its id, parent, weight, URL and title between tabs, with the text quoted as in Go."},
)

// Options adjusts [New].
type Options struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxStale lets Menus answer from process memory, with menus up to this old.
	// The Store's own edits show at once. The default, 0, always asks Redis.
	MaxStale time.Duration

	// CaseSensitive makes /News and /news different pages for the active trail.
	CaseSensitive bool
}

// A Store holds a site's menus. A menu exists while it has a link.
type Store struct {
	slot     *script.Slot
	schema   *keys.Schema
	keepCase bool
	trees    *stale.Cache[string, [][]node] // by packed names
}

// New returns the store with this name.
func New(rdb redis.UniversalClient, name string, o *Options) (*Store, error) {
	opts := instance.Options(o)
	in, err := stores.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Settings: []script.Arg{script.Int(maxLinks), script.Int(maxBytes)},
		Checks:   []script.Arg{script.Duration("MaxStale", opts.MaxStale, 0)},
	})
	if err != nil {
		return nil, err
	}
	return &Store{
		slot: in.Slots[0], schema: in.Schema, keepCase: opts.CaseSensitive,
		trees: stale.New(opts.MaxStale, func(names string, trees [][]node) int {
			bytes := len(names)
			for _, tree := range trees {
				bytes += 24 + size(tree)
			}
			return bytes
		}),
	}, nil
}

// Schema returns the store's keys, for [keys.Audit].
func (s *Store) Schema() *keys.Schema { return s.schema }

// Put adds a link to a menu, or replaces the one with its ID, which keeps its
// children and its turn among equal weights. It is safe to retry.
//
// The error is redkit.ErrNotFound if the parent is missing, and
// redkit.ErrConflict if the parent is the link itself or below it.
func (s *Store) Put(ctx context.Context, menu string, link Link) error {
	return s.edit(ctx, put, menuArg(menu), link.record(urlArg), idArg("ID", link.ID), parentArg(link.Parent))
}

// Move puts a link, with all that is below it, under parent, or at the top level
// for "". It fails as Put does, and with redkit.ErrNotFound if the link is missing.
func (s *Store) Move(ctx context.Context, menu, id, parent string, weight int) error {
	link, above := idArg("id", id), parentArg(parent)
	return s.edit(ctx, move, menuArg(menu), link, above, joinFields(link, above, script.Int(weight)))
}

// Remove deletes a link and all that is below it, or returns redkit.ErrNotFound.
func (s *Store) Remove(ctx context.Context, menu, id string) error {
	return s.edit(ctx, remove, menuArg(menu), idArg("id", id))
}

// Replace makes links the whole menu in one step; none deletes it. Children may
// come before their parents, and equal weights keep the order given. A repeated
// ID, a missing parent or a cycle is redkit.ErrInvalid.
//
// Replace takes whatever Links returns. So unlike Put, it lets through an http or
// https URL that is well formed but that browsers cannot open.
func (s *Store) Replace(ctx context.Context, menu string, links []Link) error {
	return s.edit(ctx, replace, menuArg(menu), packMenu(links))
}

func (s *Store) edit(ctx context.Context, op *script.Op[struct{}], args ...script.Arg) error {
	defer s.trees.Edited()
	_, err := op.Do(ctx, s.slot, args...)
	return err
}

// Links returns a menu as Replace takes it, for an editor. It always asks Redis.
func (s *Store) Links(ctx context.Context, menu string) ([]Link, error) {
	if err := script.Check(linksName, menuArg(menu)); err != nil {
		return nil, err
	}
	menus, err := readOne.Do(ctx, s.slot, s.getMenus(menu))
	if err != nil {
		return nil, err
	}
	return menus[0], nil
}

func (s *Store) getMenus(names ...string) script.Command {
	return script.NewCommand("HMGET", s.slot.Prefix()+"menus", names...)
}

// Menus returns 1 to 16 menus by name, as they stood at one instant. An unknown
// menu is empty. The result is the caller's to change.
//
// current is the page being shown, as from Request.URL.RequestURI. In each menu,
// the link to that page is Current, and it and its ancestors are Active. If there
// is none, the trail ends at the nearest section, such as /news for /news/7. A link
// with a query needs the page to have those parameters. If current is not a path,
// there is no trail.
func (s *Store) Menus(ctx context.Context, current string, names ...string) (map[string][]Item, error) {
	args := make([]script.Arg, len(names))
	for i, name := range names {
		args[i] = menuArg(name)
	}
	packed := script.Pack(args...)
	if err := script.Check(menusName, script.Range("the number of menus", len(names), 1, maxMenus), packed); err != nil {
		return nil, err
	}
	trees, err := s.trees.Get(packed.Value(), func() ([][]node, time.Duration, error) {
		menus, err := read.Do(ctx, s.slot, s.getMenus(names...))
		trees := make([][]node, len(menus))
		for i, links := range menus {
			trees[i] = grow(links, s.keepCase)
		}
		return trees, 0, err
	})
	if err != nil {
		return nil, err
	}
	page, menus := parseAddress(current, s.keepCase), make(map[string][]Item, len(names))
	for i, tree := range trees {
		menus[names[i]], _ = items(tree, closest(tree, page), page)
	}
	return menus, nil
}
