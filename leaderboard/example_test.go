package leaderboard_test

import (
	"context"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/leaderboard"
)

func ExampleBoard_Incr() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	views, _ := leaderboard.New(rdb, "views", nil)
	fmt.Println(views.Incr(ctx, "/about", 1))
	fmt.Println(views.Incr(ctx, "/about", 2))
	// Output:
	// 1 <nil>
	// 3 <nil>
}

func ExampleBoard_Vote() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	stories, _ := leaderboard.New(rdb, "stories", nil)
	for _, v := range []int{1, 1, -1} {
		r, _ := stories.Vote(ctx, "story-7", "ann", v)
		fmt.Printf("%+v\n", r)
	}
	// Output:
	// {Previous:0 Score:1}
	// {Previous:1 Score:1}
	// {Previous:1 Score:-1}
}

func ExampleBoard_Top() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	board, _ := leaderboard.New(rdb, "quiz", nil)
	for member, score := range map[string]float64{"ann": 9, "bob": 9, "cy": 7, "di": 4} {
		_, _ = board.Incr(ctx, member, score)
	}
	top, _ := board.Top(ctx, 3)
	for _, e := range top {
		fmt.Println(e.Rank, e.Member, e.Score)
	}
	// Output:
	// 1 bob 9
	// 1 ann 9
	// 3 cy 7
}

func ExampleBoard_Get() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	board, _ := leaderboard.New(rdb, "quiz", nil)
	for member, score := range map[string]float64{"ann": 9, "bob": 9, "cy": 7, "di": 4} {
		_, _ = board.Incr(ctx, member, score)
	}
	e, _ := board.Get(ctx, "cy")
	fmt.Println(e.Rank, e.Member, e.Score)
	// Output: 3 cy 7
}

func ExampleBoard_Around() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	board, _ := leaderboard.New(rdb, "quiz", nil)
	for member, score := range map[string]float64{"ann": 9, "bob": 9, "cy": 7, "di": 4} {
		_, _ = board.Incr(ctx, member, score)
	}
	near, _ := board.Around(ctx, "cy", 1)
	for _, e := range near {
		fmt.Println(e.Rank, e.Member, e.Score)
	}
	// Output:
	// 1 ann 9
	// 3 cy 7
	// 4 di 4
}

func ExampleBoard_Current() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	laps, _ := leaderboard.New(rdb, "laps", &leaderboard.Options{
		LowestFirst: true,
		Periods:     map[leaderboard.Period]time.Duration{leaderboard.Day: 7 * 24 * time.Hour},
	})
	for day, seconds := range []float64{61.2, 63.5} {
		server.SetTime(time.Date(2026, time.May, 1+day, 12, 0, 0, 0, time.UTC))
		_, _ = laps.KeepBest(ctx, "ann", seconds)
	}
	ever, _ := laps.Get(ctx, "ann")
	today, _ := laps.Current(leaderboard.Day).Get(ctx, "ann")
	fmt.Println(ever.Score, today.Score)
	// Output: 61.2 63.5
}

func ExampleRatings() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	stars, _ := leaderboard.NewRatings(rdb, "films", nil)
	_ = stars.Rate(ctx, "metropolis", "ann", 5)
	_ = stars.Rate(ctx, "metropolis", "bob", 4)
	s, _ := stars.Get(ctx, "metropolis")
	fmt.Printf("%+v\n", s)
	// Output: {Item:metropolis Count:2 Mean:4.5 StdDev:0.5}
}
