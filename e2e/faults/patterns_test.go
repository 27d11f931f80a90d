package faults_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/throttle"
	"github.com/redkit/redkit/topstory"
)

// Every instance has this name, and so the same Cluster slot: a fault on one
// node hits them all.
const name = "app"

var (
	namespace = keys.New("shop")
	errDenied = errors.New("denied")
)

// A pattern is one package, seen as a set of counters.
type pattern struct {
	name   string
	schema *keys.Schema
	tries  int64 // writes to each item
	limit  int   // how many of them may count
	write  func(ctx context.Context, item string) error
	stored func() map[string]int
	clear  func()

	ledger
	serial atomic.Int64
}

func collect[T any](t *testing.T, all iter.Seq2[T, error]) (items []T) {
	t.Helper()
	for item, err := range all {
		require.NoError(t, err)
		items = append(items, item)
	}
	return items
}

func countBy[T any](all []T, item func(T) string) map[string]int {
	counts := map[string]int{}
	for _, one := range all {
		counts[item(one)]++
	}
	return counts
}

func quotas(t *testing.T, rdb redis.UniversalClient) *pattern {
	const quota = 5
	limiter, err := throttle.New(rdb, name, throttle.Ever(quota), &throttle.Options{Namespace: namespace})
	require.NoError(t, err)
	p := &pattern{name: "throttle", schema: limiter.Schema(), tries: quota + 2, limit: quota}
	p.write = func(ctx context.Context, item string) error {
		result, err := limiter.Allow(ctx, item)
		if err == nil && !result.Allowed {
			return errDenied
		}
		return err
	}
	p.stored = func() map[string]int {
		used := map[string]int{}
		for _, item := range p.items() {
			result, err := limiter.Peek(t.Context(), item)
			require.NoError(t, err)
			used[item] = quota - result.Remaining
		}
		return used
	}
	p.clear = func() {
		for _, item := range p.items() {
			require.NoError(t, limiter.Reset(t.Context(), item))
		}
	}
	return p
}

func scores(t *testing.T, rdb redis.UniversalClient) *pattern {
	board, err := leaderboard.New(rdb, name, &leaderboard.Options{Namespace: namespace})
	require.NoError(t, err)
	return &pattern{
		name: "leaderboard", schema: board.Schema(), tries: 1, limit: 1,
		write: func(ctx context.Context, item string) error {
			_, err := board.Incr(ctx, item, 1)
			return err
		},
		stored: func() map[string]int {
			points := map[string]int{}
			for _, entry := range collect(t, board.All(t.Context())) {
				points[entry.Member] += int(entry.Score)
			}
			return points
		},
		clear: func() {
			for _, entry := range collect(t, board.All(t.Context())) {
				require.NoError(t, board.Remove(t.Context(), entry.Member))
			}
		},
	}
}

func stories(t *testing.T, rdb redis.UniversalClient) *pattern {
	feed, err := topstory.New(rdb, name, &topstory.Options{Namespace: namespace})
	require.NoError(t, err)
	return &pattern{
		name: "topstory", schema: feed.Schema(), tries: 1, limit: 1,
		write: func(ctx context.Context, item string) error {
			_, err := feed.Add(ctx, topstory.Draft{Headline: "News", Description: item})
			return err
		},
		stored: func() map[string]int {
			return countBy(collect(t, feed.All(t.Context())), func(s topstory.Story) string { return s.Description })
		},
		clear: func() {
			for _, story := range collect(t, feed.All(t.Context())) {
				require.NoError(t, feed.Delete(t.Context(), story.ID))
			}
		},
	}
}

func routes(t *testing.T, rdb redis.UniversalClient) *pattern {
	table, err := routing.New(rdb, name, &routing.Options{Namespace: namespace})
	require.NoError(t, err)
	return &pattern{
		name: "routing", schema: table.Schema(), tries: 2, limit: 1,
		write: func(ctx context.Context, item string) error {
			return table.Create(ctx, "/"+item, routing.Route{Handler: "page"})
		},
		stored: func() map[string]int {
			return countBy(collect(t, table.All(t.Context())), func(e routing.Entry) string { return strings.TrimPrefix(e.Path, "/") })
		},
		clear: func() {
			for _, entry := range collect(t, table.All(t.Context())) {
				require.NoError(t, table.Delete(t.Context(), entry.Path))
			}
		},
	}
}

func posts(t *testing.T, store *chatwall.Store) *pattern {
	return &pattern{
		name: "chatwall", schema: store.Schema(), tries: 1, limit: 1,
		write: func(ctx context.Context, item string) error {
			_, err := store.Post(ctx, lobby, chatwall.Draft{Author: "ann", Body: item})
			return err
		},
		stored: func() map[string]int {
			all, err := postsBefore(t.Context(), store, lobby, 1<<52)
			require.NoError(t, err)
			return countBy(all, func(p chatwall.Post) string { return p.Body })
		},
		clear: func() {
			for _, wall := range walls {
				require.NoError(t, store.DeleteWall(t.Context(), wall))
			}
		},
	}
}
