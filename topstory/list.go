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

// An item is a Story or a Headline.
type item interface{ place() place }

// A page is the answer to a query.
type page[T item] struct {
	items []T
	bytes int
	now   time.Time     // by Redis's clock
	holds time.Duration // until time alone changes it, or 0
	next  place         // set if more stories follow
}

// readPage reads the reply that lua/page.lua describes.
func readPage[T item](one func(*script.Reply) T) func(*script.Reply) page[T] {
	all := script.All(one)
	return func(r *script.Reply) page[T] {
		p := page[T]{now: r.Clock(), holds: r.Duration(), bytes: r.Int()}
		more := r.Bool()
		if p.items = all(r); more && len(p.items) > 0 {
			p.next = p.items[len(p.items)-1].place()
		}
		return p
	}
}

// shortest returns the lesser of two durations, where 0 is endless.
func shortest(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// A list reads the feed as stories or as headlines.
type list[T item] struct {
	slot   *script.Slot
	whole  script.Arg
	maxAge time.Duration
	cache  *stale.Cache[query, page[T]] // nil without MaxStale
	clone  func(T) T                    // nil if T holds nothing shared
}

func newList[T item](slot *script.Slot, whole bool, o Options, clone func(T) T) list[T] {
	size := func(_ query, p page[T]) int { return p.bytes + itemBytes*len(p.items) }
	return list[T]{slot, script.Bool(whole), o.MaxAge, stale.New(o.MaxStale, size), clone}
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

// load reads from Redis, in several steps if the text is large.
func (l *list[T]) load(ctx context.Context, op *script.Op[page[T]], q query) (page[T], error) {
	all, err := l.step(ctx, op, q)
	for n := q.n; err == nil && all.next != (place{}) && len(all.items) < n; {
		q.after, q.n = all.next, n-len(all.items)
		var more page[T]
		more, err = l.step(ctx, op, q)
		all.items, all.bytes, all.next = append(all.items, more.items...), all.bytes+more.bytes, more.next
		all.holds = shortest(all.holds, more.holds)
	}
	return all, err
}

// step makes one call. Its page holds until a story comes due, or its oldest grows too old.
func (l *list[T]) step(ctx context.Context, op *script.Op[page[T]], q query) (page[T], error) {
	p, err := op.Do(ctx, l.slot, l.args(q)...)
	if age := shortest(q.within, l.maxAge); age > 0 && len(p.items) > 0 {
		oldest := time.UnixMicro(p.items[len(p.items)-1].place().date)
		p.holds = shortest(p.holds, oldest.Add(age).Sub(p.now))
	}
	return p, err
}

// args returns the call of lua/get.lua or of lua/page.lua.
func (l *list[T]) args(q query) []script.Arg {
	scheduled, caches := script.Bool(q.scheduled), script.Bool(l.cache != nil)
	if q.id != 0 {
		return []script.Arg{idArg(q.id), scheduled, caches}
	}
	var afterDate, afterID, since script.Arg
	if q.after != (place{}) {
		afterDate, afterID = script.Int(q.after.date), idArg(q.after.id)
	}
	if q.bounded {
		since = script.Int(q.since)
	}
	return []script.Arg{script.Page("n", q.n), l.whole, scheduled, caches, afterDate, afterID, since, script.Duration("Within", q.within, 0)}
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
