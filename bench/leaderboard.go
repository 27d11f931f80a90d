package main

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/leaderboard"
)

func leaderboardRows() []row {
	return []row{{name: "Board.Incr", callers: 64, sides: []side{
		{name: "redkit", start: plain(redkitIncr)}, {"ZINCRBY", 4, plain(zincrby)}, {"ZINCRBY, auto", 1.2, auto(zincrby)},
	}}}
}

func redkitIncr(_ context.Context, rdb redis.UniversalClient) (work, error) {
	board, err := leaderboard.New(rdb, "popular", nil)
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

func zincrby(_ context.Context, rdb redis.UniversalClient) (work, error) {
	return work{
		do: func(ctx context.Context, member string) error { return rdb.ZIncrBy(ctx, "popular", 1, member).Err() },
		verify: addsUp(func(ctx context.Context, member string) (int, error) {
			score, err := rdb.ZScore(ctx, "popular", member).Result()
			if errors.Is(err, redis.Nil) {
				return 0, nil
			}
			return int(score), err
		}),
	}, nil
}
