package leaderboard_test

import (
	"context"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/leaderboard"
)

func ExampleTrending() {
	server, err := miniredis.Run()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})
	noon := time.Date(2030, time.May, 1, 12, 0, 0, 0, time.UTC)
	server.SetTime(noon)
	trending, err := leaderboard.NewTrending(rdb, "stories", time.Hour, nil)
	if err != nil {
		panic(err)
	}

	if _, err := trending.Add(ctx, "old", 8); err != nil {
		panic(err)
	}
	server.SetTime(noon.Add(2 * time.Hour))
	if _, err := trending.Add(ctx, "new", 3); err != nil {
		panic(err)
	}
	best, err := trending.Top(ctx, 10)
	if err != nil {
		panic(err)
	}
	for _, e := range best {
		fmt.Printf("%d %s %.1f\n", e.Rank, e.Member, e.Score)
	}
	// Output:
	// 1 new 3.0
	// 2 old 2.0
}

func ExampleTrending_Import() {
	server, err := miniredis.Run()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})
	noon := time.Date(2030, time.May, 1, 12, 0, 0, 0, time.UTC)
	server.SetTime(noon)
	trending, err := leaderboard.NewTrending(rdb, "stories", time.Hour, nil)
	if err != nil {
		panic(err)
	}

	rows := func(yield func(leaderboard.TrendingScore, error) bool) {
		yield(leaderboard.TrendingScore{Member: "story", Score: 10, At: noon.Add(-time.Hour)}, nil)
	}
	if _, err := trending.Import(ctx, rows, nil); err != nil {
		panic(err)
	}
	for s, err := range trending.All(ctx) {
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s %.1f at %s\n", s.Member, s.Score, s.At.Format(time.Kitchen))
	}
	// Output:
	// story 5.0 at 12:00PM
}
