package leaderboard_test

import (
	"context"
	"fmt"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/leaderboard"
)

func ExampleRatings_Top() {
	server, err := miniredis.Run()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})
	ratings, err := leaderboard.NewRatings(rdb, "films", nil)
	if err != nil {
		panic(err)
	}

	if err := ratings.Rate(ctx, "newcomer", "ann", 5); err != nil {
		panic(err)
	}
	for i := range 20 {
		if err := ratings.Rate(ctx, "classic", fmt.Sprint("voter", i), float64(4+i%2)); err != nil {
			panic(err)
		}
	}
	best, err := ratings.Top(ctx, 10)
	if err != nil {
		panic(err)
	}
	for _, e := range best {
		fmt.Printf("%d %s: mean %v, score %.2f\n", e.Rank, e.Item, e.Mean, e.Score)
	}
	best, err = ratings.TopByMean(ctx, 1)
	if err != nil {
		panic(err)
	}
	fmt.Println("highest mean:", best[0].Item)
	// Output:
	// 1 classic: mean 4.5, score 3.67
	// 2 newcomer: mean 5, score 1.83
	// highest mean: newcomer
}

func ExampleRatings_GetMany() {
	server, err := miniredis.Run()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})
	ratings, err := leaderboard.NewRatings(rdb, "films", nil)
	if err != nil {
		panic(err)
	}

	page := []string{"alien", "brazil"}
	for _, film := range page {
		if err := ratings.Rate(ctx, film, "ann", 4); err != nil {
			panic(err)
		}
	}
	if err := ratings.Withdraw(ctx, "brazil", "ann"); err != nil {
		panic(err)
	}
	summaries, err := ratings.GetMany(ctx, page)
	if err != nil {
		panic(err)
	}
	own, err := ratings.RatingsBy(ctx, "ann", page)
	if err != nil {
		panic(err)
	}
	fmt.Println(summaries, own)
	// Output:
	// [{alien 1 4 0} {brazil 0 0 0}] map[alien:4]
}

func ExampleRatings_Import() {
	server, err := miniredis.Run()
	if err != nil {
		panic(err)
	}
	defer server.Close()
	ctx, rdb := context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})
	ratings, err := leaderboard.NewRatings(rdb, "films", nil)
	if err != nil {
		panic(err)
	}

	rows := func(yield func(leaderboard.Rating, error) bool) {
		yield(leaderboard.Rating{Item: "alien", Voter: "ann", Value: 4}, nil)
	}
	if _, err := ratings.Import(ctx, rows, nil); err != nil {
		panic(err)
	}
	for rating, err := range ratings.All(ctx) {
		if err != nil {
			panic(err)
		}
		fmt.Println(rating)
	}
	// Output:
	// {alien ann 4}
}
