package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
)

const topSize = 10

func leaderboardRows() []row {
	own, zincrby := side{name: "redkit", start: incrementing(redkitBoard)}, incrementing(recipeBoard)
	return append([]row{
		{name: "Board.Incr", callers: 64, sides: []side{own, {"ZINCRBY", 4, zincrby}, {"ZINCRBY, auto", 1.2, auto(zincrby)}}},
		{name: "Board.Incr", callers: 1, sides: []side{own, {name: "ZINCRBY", start: zincrby}}},
	}, delayed("Board.Incr", own, side{name: "ZINCRBY", start: zincrby}, 2)...)
}

// A board is one way to keep a leaderboard.
type board struct {
	incr  func(ctx context.Context, member string, by float64) error
	score func(ctx context.Context, member string) (float64, error)
	top   func(ctx context.Context) (leaders int, err error)
}

type openBoard func(rdb redis.UniversalClient, ns keys.Space, name string) (board, error)

func redkitBoard(rdb redis.UniversalClient, ns keys.Space, name string) (board, error) {
	b, err := leaderboard.New(rdb, name, &leaderboard.Options{Namespace: ns})
	return board{
		incr: func(ctx context.Context, member string, by float64) error {
			_, err := b.Incr(ctx, member, by)
			return err
		},
		score: func(ctx context.Context, member string) (float64, error) {
			entry, err := b.Get(ctx, member)
			return entry.Score, err
		},
		top: func(ctx context.Context) (int, error) {
			leaders, err := b.Top(ctx, topSize)
			return len(leaders), err
		},
	}, err
}

func recipeBoard(rdb redis.UniversalClient, ns keys.Space, name string) (board, error) {
	key := ns.Key(name)
	return board{
		incr: func(ctx context.Context, member string, by float64) error {
			return rdb.ZIncrBy(ctx, key, by, member).Err()
		},
		score: func(ctx context.Context, member string) (float64, error) {
			return rdb.ZScore(ctx, key, member).Result()
		},
		top: func(ctx context.Context) (int, error) {
			leaders, err := rdb.ZRevRangeWithScores(ctx, key, 0, topSize-1).Result()
			return len(leaders), err
		},
	}, nil
}

// boards share out the names. Each member keeps to one board, so that the
// boards of the faster side do not grow larger than the other's.
type boards []board

func openBoards(open openBoard, rdb redis.UniversalClient, ns keys.Space, count int) (boards, error) {
	all := make(boards, count)
	for i := range all {
		var err error
		if all[i], err = open(rdb, ns, "board-"+strconv.Itoa(i)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all boards) of(member string) board { return all[numberOf(member)%len(all)] }

// fill starts each member's score at its number.
func (all boards) fill(ctx context.Context) error {
	return forNames(func(i int, member string) error { return all.of(member).incr(ctx, member, float64(i)) })
}

// gained returns what a member has scored since fill.
func (all boards) gained(ctx context.Context, member string) (int, error) {
	score, err := all.of(member).score(ctx, member)
	return int(score) - numberOf(member), err
}

func (all boards) readTop(ctx context.Context, member string) error {
	leaders, err := all.of(member).top(ctx)
	return errors.Join(err, expect("leaders", leaders, topSize))
}

// ranking reads the top of a member's board.
func ranking(open openBoard, count int) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		all, err := openBoards(open, rdb, ns, count)
		return work{fill: all.fill, do: all.readTop}, err
	}
}

// scoring gives a member a point, and then reads the top of its board.
func scoring(open openBoard, count int) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		all, err := openBoards(open, rdb, ns, count)
		return work{
			fill: all.fill,
			do: func(ctx context.Context, member string) error {
				if err := all.of(member).incr(ctx, member, 1); err != nil {
					return err
				}
				return all.readTop(ctx, member)
			},
			verify: addsUp(all.gained),
		}, err
	}
}

// incrementing gives a member a point, on one board that starts empty.
func incrementing(open openBoard) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		b, err := open(rdb, ns, "popular")
		return work{
			do: func(ctx context.Context, member string) error { return b.incr(ctx, member, 1) },
			verify: addsUp(func(ctx context.Context, member string) (int, error) {
				score, err := b.score(ctx, member)
				if errors.Is(err, redkit.ErrNotFound) || errors.Is(err, redis.Nil) {
					return 0, nil
				}
				return int(score), err
			}),
		}, err
	}
}
