package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/routing"
)

const smallSide = "redkit at 100,000"

// A growth times a pattern's calls on 1,000,000 items beside 100,000.
type growth struct {
	items string
	fill  func(ctx context.Context, rdb *redis.Client, ns keys.Space, n int) (dataSet, error)
}

// A dataSet is a filled instance. Its calls check their answers and keep its size.
type dataSet struct {
	calls      []dataCall
	verify     func(ctx context.Context) error
	deleteWall func(ctx context.Context) error // if it is a wall
}

type dataCall struct {
	name string
	do   func(ctx context.Context, key string) error
}

func (d dataSet) fleet(call int) fleet {
	return fleet{{do: d.calls[call].do, verify: func(ctx context.Context, _ int) error { return d.verify(ctx) }}}
}

func (g growth) String() string { return "Ten times the data, " + g.items }

func (growth) topic() topic { return scaleTopic }

func (g growth) run(ctx context.Context, out *sheet) error {
	if shared() {
		return skipLarge
	}
	if err := empty(ctx); err != nil {
		return err
	}
	rdb := patientClient()
	defer func() { _ = rdb.Close() }()
	large, errLarge := g.fill(ctx, rdb, root.Sub("large"), 1_000_000)
	small, errSmall := g.fill(ctx, rdb, root.Sub("small"), 100_000)
	if err := errors.Join(errLarge, errSmall); err != nil {
		return err
	}
	var scripts []float64
	for i, call := range large.calls {
		e := entry{Name: fmt.Sprintf("%s, 1,000,000 %s", call.name, g.items), Callers: 64, Sides: []measure{{Name: "redkit"}, {Name: smallSide, Target: 0.7}}}
		if err := e.race(ctx, []*redis.Client{rdb}, []fleet{large.fleet(i), small.fleet(i)}, *span/2); err != nil {
			return err
		}
		out.add(e)
		longest, err := longestScript(ctx, rdb, func() error {
			_, err := large.fleet(i).repeat(ctx, e.Callers, *span/2)
			return err
		})
		if err != nil {
			return err
		}
		scripts = append(scripts, longest)
	}
	out.limit("Longest script, 1,000,000 "+g.items, 10, scripts...)
	if large.deleteWall != nil {
		longest, err := longestScript(ctx, rdb, func() error { return large.deleteWall(ctx) })
		if err != nil {
			return err
		}
		out.limit("Longest script, DeleteWall of 1,000,000 posts", 10, longest)
	}
	return nil
}

func generated[T any](n int, item func(i int) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for i := range n {
			if !yield(item(i), nil) {
				return
			}
		}
	}
}

func manyJobs(ctx context.Context, rdb *redis.Client, ns keys.Space, n int) (dataSet, error) {
	q, err := openQueue(rdb, ns)
	if err != nil {
		return dataSet{}, err
	}
	return dataSet{
		calls: []dataCall{
			{"Enqueue and Cancel", func(ctx context.Context, _ string) error {
				job, err := jobKind.Enqueue(ctx, q.Queue, payload(0))
				if err != nil {
					return err
				}
				return q.Cancel(ctx, job.ID)
			}},
			{"Stats", func(ctx context.Context, _ string) error {
				stats, err := q.Stats(ctx)
				return errors.Join(err, expect("ready jobs", stats.Ready, n))
			}},
		},
		verify: func(ctx context.Context) error { return q.holds(ctx, n, 0) },
	}, q.fill(ctx, n, 100)
}

func manyMembers(ctx context.Context, rdb *redis.Client, ns keys.Space, n int) (dataSet, error) {
	board, err := leaderboard.New(rdb, "popular", &leaderboard.Options{Namespace: ns})
	if err != nil {
		return dataSet{}, err
	}
	_, err = board.Import(ctx, generated(n, func(i int) leaderboard.Entry {
		return leaderboard.Entry{Member: strconv.Itoa(i), Score: float64(i)}
	}), nil)
	return dataSet{
		calls: []dataCall{
			{"Board.Incr", func(ctx context.Context, _ string) error {
				_, err := board.Incr(ctx, strconv.Itoa(rand.N(n)), 1)
				return err
			}},
			{"Board.Get", func(ctx context.Context, _ string) error {
				_, err := board.Get(ctx, strconv.Itoa(rand.N(n)))
				return err
			}},
		},
		verify: func(ctx context.Context) error {
			count, err := board.Count(ctx)
			return errors.Join(err, expect("members", count, n))
		},
	}, err
}

func manyRoutes(ctx context.Context, rdb *redis.Client, ns keys.Space, n int) (dataSet, error) {
	table, err := routing.New(rdb, "site", &routing.Options{Namespace: ns})
	if err != nil {
		return dataSet{}, err
	}
	route := routing.Route{Handler: "page", Params: map[string]string{"data": storedText}}
	path := func(i int) string { return "/" + strconv.Itoa(i) }
	report, err := table.Import(ctx, generated(n, func(i int) routing.Entry { return routing.Entry{Path: path(i), Route: route} }), nil)
	return dataSet{
		calls: []dataCall{
			{"Lookup", func(ctx context.Context, _ string) error {
				_, err := table.Lookup(ctx, path(rand.N(n)))
				return err
			}},
			{"Table.Set", func(ctx context.Context, key string) error {
				return table.Set(ctx, path(rand.N(n)), routing.Route{Handler: key, Params: route.Params})
			}},
		},
		verify: func(context.Context) error { return expect("routes", report.Added, n) },
	}, err
}

func manyPosts(ctx context.Context, rdb *redis.Client, ns keys.Space, n int) (dataSet, error) {
	const wall = "lobby"
	store, err := chatwall.New(rdb, "forum", &chatwall.Options{Namespace: ns})
	if err != nil {
		return dataSet{}, err
	}
	holds := func(ctx context.Context, want int) error {
		count, err := store.Count(ctx, wall)
		return errors.Join(err, expect("posts", count, want))
	}
	_, err = store.Import(ctx, generated(n, func(i int) chatwall.Post {
		return chatwall.Post{ID: int64(i + 1), Wall: wall, Author: names[i%len(names)], Body: storedText, Created: time.Now()}
	}), nil)
	return dataSet{
		calls: []dataCall{
			{"Post and Delete", func(ctx context.Context, author string) error {
				post, err := store.Post(ctx, wall, chatwall.Draft{Author: author, Body: storedText})
				if err != nil {
					return err
				}
				return store.Delete(ctx, wall, post.ID)
			}},
			{"Before(50)", func(ctx context.Context, _ string) error {
				posts, err := store.Before(ctx, wall, int64(wallPage+1+rand.N(n-wallPage)), wallPage)
				return errors.Join(err, expect("earlier posts", len(posts), wallPage))
			}},
		},
		verify:     func(ctx context.Context) error { return holds(ctx, n) },
		deleteWall: func(ctx context.Context) error { return errors.Join(store.DeleteWall(ctx, wall), holds(ctx, 0)) },
	}, err
}
