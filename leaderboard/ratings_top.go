package leaderboard

import (
	"context"
	"slices"
	"time"

	"github.com/redkit/redkit/internal/script"
)

var (
	ratingsTop = script.Read("leaderboard: Top", lua("ratings_top"), func(r *script.Reply) []ratingsRow {
		rows, stored := r.List(), r.List()
		return script.All(func(rows *script.Reply) ratingsRow {
			return ratingsRow{rows.Text(), rows.Float(), readSums(&stored)}
		})(&rows)
	})
	ratingsTopByMean = ratingsTop.Named("leaderboard: TopByMean")
)

// A RatingsEntry is an item's place in a top list.
type RatingsEntry struct {
	Summary

	// Score is what the list is sorted by, on the scale of the ratings.
	Score float64

	// Rank counts from 1. Equal scores share one, and are in reverse byte order.
	Rank int
}

type ratingsRow struct {
	item  string
	score float64
	sums  sums
}

// A ratingsList is the first n of the sorted set with this name.
type ratingsList struct {
	set string
	n   int
}

func ratingsListSize(_ ratingsList, entries []RatingsEntry) (size int) {
	for _, e := range entries {
		size += 56 + len(e.Item)
	}
	return size
}

// Top returns the n best items, up to 1,000, by a score that starts low and
// nears the mean as ratings come in: the lower end of the 95% Wilson interval.
// Twenty ratings that average 4.5 beat a single 5.
func (r *Ratings) Top(ctx context.Context, n int) ([]RatingsEntry, error) {
	return r.top(ctx, ratingsTop, ratingsList{"adjusted", n}, func(_ Summary, share float64) float64 {
		return r.scale.least + share*(r.scale.most-r.scale.least)
	})
}

// TopByMean returns the n items with the highest mean, up to 1,000, however few
// ratings they have.
func (r *Ratings) TopByMean(ctx context.Context, n int) ([]RatingsEntry, error) {
	return r.top(ctx, ratingsTopByMean, ratingsList{"means", n}, func(s Summary, _ float64) float64 { return s.Mean })
}

func (r *Ratings) top(ctx context.Context, op *script.Op[[]ratingsRow], list ratingsList,
	score func(s Summary, stored float64) float64,
) ([]RatingsEntry, error) {
	entries, err := r.tops.Get(list, func() ([]RatingsEntry, time.Duration, error) {
		rows, err := op.Do(ctx, r.slot, script.Raw(r.slot.Prefix()+list.set), script.Page("n", list.n))
		entries := slices.Grow([]RatingsEntry(nil), len(rows))
		for i, row := range rows {
			s, rank := r.scale.summary(row.item, row.sums), i+1
			if i > 0 && row.score == rows[i-1].score {
				rank = entries[i-1].Rank
			}
			entries = append(entries, RatingsEntry{s, score(s, row.score), rank})
		}
		return entries, 0, err
	})
	return slices.Clone(entries), err
}
