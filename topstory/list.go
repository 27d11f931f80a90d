package topstory

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
)

const (
	pageBytes = 1 << 20 // a script stops reading once it has this much
	itemBytes = 128     // what a story takes in memory besides its text
)

// A query says which stories to read.
type query struct {
	id        int64 // of a single story, in place of a list
	n         int
	after     place
	since     int64 // the earliest date, if bounded
	within    time.Duration
	bounded   bool
	scheduled bool
}

// A page is the answer to a query.
type page[T any] struct {
	items []T
	bytes int
	holds time.Duration // until time alone changes it, or 0
	next  place         // set if more stories follow
}

func readPage[T any](one func(*script.Reply) T) func(*script.Reply) page[T] {
	all := script.All(one)
	return func(r *script.Reply) page[T] {
		return page[T]{holds: r.Duration(), bytes: r.Int(), next: place{r.Int64(), r.Int64()}, items: all(r)}
	}
}

// A list reads the feed as stories or as headlines.
type list[T any] struct {
	slot  *script.Slot
	whole script.Arg
	cache *stale.Cache[query, page[T]]
	clone func(T) T // nil if T holds nothing shared
}

func newList[T any](slot *script.Slot, whole bool, maxStale time.Duration, clone func(T) T) list[T] {
	size := func(_ query, p page[T]) int { return p.bytes + itemBytes*len(p.items) }
	return list[T]{slot, script.Bool(whole), stale.New(maxStale, size), clone}
}

// read answers q with a page that is the caller's own. Editors always ask Redis.
func (l *list[T]) read(ctx context.Context, op *script.Op[page[T]], q query) ([]T, place, error) {
	cache := l.cache
	if q.scheduled {
		cache = nil
	}
	p, err := cache.Get(q, func() (page[T], time.Duration, error) {
		p, err := l.load(ctx, op, q)
		return p, p.holds, err
	})
	if err != nil {
		return nil, place{}, err
	}
	if cache != nil {
		p.items = slices.Clone(p.items)
		for i := 0; l.clone != nil && i < len(p.items); i++ {
			p.items[i] = l.clone(p.items[i])
		}
	}
	return p.items, p.next, nil
}

func (l *list[T]) load(ctx context.Context, op *script.Op[page[T]], q query) (page[T], error) {
	if q.id != 0 {
		return op.Do(ctx, l.slot, script.Int(q.id), script.Bool(q.scheduled))
	}
	var since script.Arg
	if q.bounded {
		since = script.Int(q.since)
	}
	step := func(after place, n int) (page[T], error) {
		return op.Do(ctx, l.slot, script.Page("n", n), l.whole, script.Bool(q.scheduled),
			script.Int(after.date), script.Int(after.id), since, script.Duration("Within", q.within, 0))
	}
	all, err := step(q.after, q.n)
	for err == nil && all.next != (place{}) && len(all.items) < q.n {
		var more page[T]
		more, err = step(all.next, q.n-len(all.items))
		all.items, all.bytes, all.next = append(all.items, more.items...), all.bytes+more.bytes, more.next
		if more.holds > 0 && (all.holds == 0 || more.holds < all.holds) {
			all.holds = more.holds
		}
	}
	return all, err
}

func (l *list[T]) page(ctx context.Context, op *script.Op[page[T]], from Cursor, n int) ([]T, Cursor, error) {
	after, check := from.place()
	if err := script.Check(op.Name(), check); err != nil {
		return nil, "", err
	}
	items, next, err := l.read(ctx, op, query{n: n, after: after})
	return items, next.cursor(), err
}

func (l *list[T]) all(ctx context.Context, op *script.Op[page[T]], q query) iter.Seq2[T, error] {
	return cursor.All(func(after place) ([]T, place, error) {
		step := q
		step.n, step.after = script.MaxPage/4, after
		return l.read(ctx, op, step)
	})
}
