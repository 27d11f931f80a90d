package topstory

import (
	"context"
	"slices"
	"time"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
)

const (
	pageBytes = 1 << 20 // a script stops reading once it has this much
	itemBytes = 128     // what a story takes in memory besides its text
)

// A cursor is the date and id of the last story read. The zero cursor is the
// top of the feed.
type cursor struct{ date, id string }

// A page is what one script call read.
type page[T any] struct {
	items []T
	bytes int
	holds time.Duration // until the next hidden story is due, or 0
	next  cursor        // set if the page was cut short
}

func readPage[T any](one func(*script.Reply) T) func(*script.Reply) page[T] {
	all := script.All(one)
	return func(r *script.Reply) page[T] {
		return page[T]{holds: r.Duration(), bytes: r.Int(), next: cursor{r.Text(), r.Text()}, items: all(r)}
	}
}

// A list reads the feed as stories or as headlines.
type list[T any] struct {
	read      *script.Op[page[T]]
	described script.Arg
	cache     *stale.Cache[int, page[T]]
}

func newList[T any](read *script.Op[page[T]], described bool, maxStale time.Duration) list[T] {
	size := func(_ int, p page[T]) int { return p.bytes + itemBytes*len(p.items) }
	return list[T]{read, script.Bool(described), stale.New(maxStale, size)}
}

func (l *list[T]) newest(ctx context.Context, slot *script.Slot, n int) ([]T, error) {
	all, err := l.cache.Get(n, func() (page[T], time.Duration, error) {
		all, err := l.after(ctx, slot, cursor{}, n)
		for err == nil && all.next != (cursor{}) {
			var more page[T]
			more, err = l.after(ctx, slot, all.next, n-len(all.items))
			all.items, all.bytes, all.next = append(all.items, more.items...), all.bytes+more.bytes, more.next
		}
		return all, all.holds, err
	})
	if err != nil {
		return nil, err
	}
	if l.cache != nil {
		return slices.Clone(all.items), nil
	}
	return all.items, nil
}

func (l *list[T]) after(ctx context.Context, slot *script.Slot, c cursor, n int) (page[T], error) {
	return l.read.Do(ctx, slot, script.Page("n", n), l.described, script.Raw(c.date), script.Raw(c.id))
}
