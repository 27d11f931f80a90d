// Command leaderboard finds the most popular, the top rated and the trending story.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/leaderboard"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	votes, errVotes := leaderboard.New(rdb, "example-stories", nil)
	stars, errStars := leaderboard.NewRatings(rdb, "example-stories", nil)
	reads, errReads := leaderboard.NewTrending(rdb, "example-stories", time.Hour, nil)
	if err := errors.Join(errVotes, errStars, errReads); err != nil {
		return err
	}

	for _, visit := range []struct {
		story, reader string
		stars         float64
	}{
		{"basil", "ann", 5}, {"basil", "bob", 4}, {"basil", "cy", 5},
		{"slugs", "ann", 5}, {"slugs", "ann", 5}, {"slugs", "ann", 5}, {"slugs", "ann", 5},
	} {
		_, errVote := votes.Vote(ctx, visit.story, visit.reader, +1) // once for each reader
		_, errRead := reads.Add(ctx, visit.story, 1)                 // every time
		if err := errors.Join(errVote, errRead, stars.Rate(ctx, visit.story, visit.reader, visit.stars)); err != nil {
			return err
		}
	}

	popular, errVotes := votes.Top(ctx, 1)
	rated, errStars := stars.Top(ctx, 1) // three good ratings beat a single perfect one
	trending, errReads := reads.Top(ctx, 1)
	if err := errors.Join(errVotes, errStars, errReads); err != nil {
		return err
	}
	fmt.Printf("most popular: %s, with %v votes\n", popular[0].Member, popular[0].Score)
	fmt.Printf("top rated: %s, with %.1f stars\n", rated[0].Item, rated[0].Mean)
	fmt.Printf("trending: %s\n", trending[0].Member)
	return nil
}
