package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
)

func redkitIncr(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	board, err := leaderboard.New(rdb, "popular", &leaderboard.Options{Namespace: ns})
	return work{
		do: func(ctx context.Context, member string) error {
			_, err := board.Incr(ctx, member, 1)
			return err
		},
		verify: addsUp(func(ctx context.Context, member string) (int, error) {
			entry, err := board.Get(ctx, member)
			if errors.Is(err, redkit.ErrNotFound) {
				return 0, nil
			}
			return int(entry.Score), err
		}),
	}, err
}

func zincrby(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	key := ns.Key("popular")
	return work{
		do: func(ctx context.Context, member string) error { return rdb.ZIncrBy(ctx, key, 1, member).Err() },
		verify: addsUp(func(ctx context.Context, member string) (int, error) {
			score, err := rdb.ZScore(ctx, key, member).Result()
			if errors.Is(err, redis.Nil) {
				return 0, nil
			}
			return int(score), err
		}),
	}, nil
}

func leaderboardRows() []row {
	own := side{name: "redkit", start: redkitIncr}
	return append([]row{
		{name: "Board.Incr", callers: 64, sides: []side{own, {"ZINCRBY", 4, zincrby}, {"ZINCRBY, auto", 1.2, auto(zincrby)}}},
		{name: "Board.Incr", callers: 1, sides: []side{own, {"ZINCRBY", 0, zincrby}}},
	}, delayed("Board.Incr", own, side{name: "ZINCRBY", start: zincrby}, 2)...)
}
