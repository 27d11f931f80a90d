package chatwall

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"

	"github.com/redkit/redkit/internal/script"
)

const (
	fetchSize  = 256      // posts asked of one call of fetch.lua
	copiesSize = 16 << 20 // bytes, for all the walls of a store
	minRecord  = 32       // bytes, at the least
	postSize   = 200      // bytes that a post takes beside its text, roughly
)

var (
	recent    = script.Read("chatwall: Recent", lua("recent"), readUpdate)
	fetchRest = script.Read("chatwall: Recent", lua("fetch"), readFetched)
)

// A window is the last n posts of a wall.
type window struct {
	wall string
	n    int
}

// A snapshot is a window's posts at a position. It is never changed, and never
// used before Redis has said what has happened since.
type snapshot struct {
	position Position
	posts    []Post
	reply    int // bytes in the largest reply that the posts' text is part of
}

func newCopies() *otter.Cache[window, snapshot] {
	return otter.Must(&otter.Options[window, snapshot]{
		MaximumWeight: copiesSize,
		Executor:      func(upkeep func()) { upkeep() }, // no goroutine
		Weigher: func(w window, s snapshot) uint32 {
			// The oldest posts can keep a reply in memory whose other posts are gone.
			size := postSize + len(w.wall) + s.reply
			for _, p := range s.posts {
				size += postSize + p.size()
			}
			return uint32(size)
		},
	})
}

// An update is a reply of recent.lua.
type update struct {
	position Position
	follows  bool
	excerpt
}

func readUpdate(r *script.Reply) update {
	return update{Position(r.Text()), r.Bool(), readExcerpt(r)}
}

// An excerpt is the records that a script had time for, and the ids of the rest.
type excerpt struct {
	records string
	rest    []script.Arg
}

func readExcerpt(r *script.Reply) excerpt {
	got := excerpt{records: r.Text()}
	for r.More() {
		got.rest = append(got.rest, script.Raw(r.Text()))
	}
	return got
}

// Recent returns the last n posts of a wall, up to 1,000, oldest first, and the
// position from which [Store.Watch] yields every change to them. It always asks
// Redis.
//
// The posts and the position are chosen in one atomic step. Several hundred KiB
// of text take further steps, so as not to hold Redis up. A post that leaves the
// wall between those is left out, and Watch still reports that it left.
func (s *Store) Recent(ctx context.Context, wall string, n int) ([]Post, Position, error) {
	held, _ := s.copies.GetIfPresent(window{wall, n})
	got, err := recent.Do(ctx, s.slot, keyPart("wall", wall), script.Page("n", n), script.Raw(string(held.position)))
	if err != nil {
		return nil, "", err
	}
	if got.position == held.position {
		return ownMeta(slices.Clone(held.posts)), held.position, nil
	}
	if !got.follows {
		held = snapshot{}
	}
	posts, err := appendPosts(append(make([]Post, 0, min(n, len(held.posts)+len(got.records)/minRecord)+1), held.posts...), wall, got.records)
	if err != nil {
		return nil, "", fmt.Errorf("chatwall: Recent: %w", err)
	}
	// The window moves on by the posts still to be fetched, even if they leave.
	posts = posts[max(0, len(posts)+len(got.rest)-n):]
	if len(got.rest) > 0 {
		if posts, err = s.fetch(ctx, fetchRest, posts, wall, got.rest); err != nil {
			return nil, "", err
		}
	} else if !strings.HasPrefix(string(got.position), "0.") { // without an event, a position proves nothing
		s.copies.Set(window{wall, n}, snapshot{got.position, slices.Clone(posts), max(held.reply, len(got.records))})
	}
	return ownMeta(posts), got.position, nil
}

type fetched struct {
	ids     int
	records string
}

func readFetched(r *script.Reply) fetched { return fetched{r.Int(), r.Text()} }

// fetch adds to posts those among ids that are on the wall, in bounded steps.
func (s *Store) fetch(ctx context.Context, op *script.Op[fetched], posts []Post, wall string, ids []script.Arg) ([]Post, error) {
	for len(ids) > 0 {
		got, err := op.Do(ctx, s.slot, keyPart("wall", wall), script.Pack(ids[:min(len(ids), fetchSize)]...))
		if err != nil {
			return nil, err
		}
		if posts, err = appendPosts(posts, wall, got.records); err != nil {
			return nil, fmt.Errorf("chatwall: reading posts: %w", err)
		}
		ids = ids[min(got.ids, len(ids)):]
	}
	return posts, nil
}
