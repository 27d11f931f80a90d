package conformance_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

func board(ties leaderboard.Ties) func(*testing.T, *testenv.Env) subject {
	return func(t *testing.T, env *testenv.Env) subject {
		b := must(leaderboard.New(env.Client, "game", &leaderboard.Options{Namespace: env.Namespace, Ties: ties,
			Periods: map[leaderboard.Period]time.Duration{leaderboard.Day: time.Hour, leaderboard.Month: 0}}))
		top := map[leaderboard.Ties]string{
			leaderboard.Shared:    "[{bob 9 1 } {ann 9 1 Ann's} {cyd -1 3 }]",
			leaderboard.Dense:     "[{bob 9 1 } {ann 9 1 Ann's} {cyd -1 2 }]",
			leaderboard.FirstWins: "[{ann 9 1 Ann's} {bob 9 2 } {cyd -1 3 }]",
		}[ties]
		return subject{b.Schema(), func() {
			ctx := t.Context()
			must(b.Incr(ctx, "ann", 8))
			must(b.Vote(ctx, "ann", "v1", 1))
			check(b.SetData(ctx, "ann", "Ann's"))
			check(b.Set(ctx, "bob", 9))
			must(b.Vote(ctx, "cyd", "v1", -1))
			must(b.ImportVotes(ctx, one(leaderboard.Vote{Member: "bob", Voter: "v2", Value: 1, Cast: env.Now().Add(-time.Hour), Counted: true}), nil))
		}, []step{
			{"", "Top", func(ctx context.Context) outcome { return got(b.Top(ctx, 9)) }, top},
			{"", "Top of the day", func(ctx context.Context) outcome { return got(b.Current(leaderboard.Day).Top(ctx, 9)) }, top},
			{"", "Around in the month", func(ctx context.Context) outcome { return got(b.Current(leaderboard.Month).Around(ctx, "ann", 2)) }, top},
			{"", "AllVotes", func(ctx context.Context) outcome { return all(b.AllVotes(ctx)) },
				"[{ann v1 1 start true} {bob v2 1 2026-01-05 11:00:00.123457 true} {cyd v1 -1 start true}]"},
			{"ann", "Vote again", func(ctx context.Context) outcome { return got(b.Vote(ctx, "ann", "v1", 1)) }, "{1 9}"},
			{"bob", "Vote otherwise", func(ctx context.Context) outcome { return got(b.Vote(ctx, "bob", "v2", -1)) }, "{1 7}"},
			{"cyd", "Incr", func(ctx context.Context) outcome { return got(b.Incr(ctx, "cyd", 20.5)) }, "19.5"},
			{"cyd", "Get", func(ctx context.Context) outcome { return got(b.Get(ctx, "cyd")) }, "{cyd 19.5 1 }"},
			{"ann", "Remove", func(ctx context.Context) outcome { return done(b.Remove(ctx, "ann")) }, "ok"},
			{"", "All", func(ctx context.Context) outcome { return all(b.All(ctx)) }, "[{bob 7 2 } {cyd 19.5 1 }]"},
		}}
	}
}

func ratings(t *testing.T, env *testenv.Env) subject {
	r := must(leaderboard.NewRatings(env.Client, "cooks", &leaderboard.RatingsOptions{Namespace: env.Namespace, Min: 1, Max: 5, Step: 0.5}))
	rounded := func(top []leaderboard.RatingsEntry, err error) outcome {
		var rows []string
		for _, e := range top {
			rows = append(rows, fmt.Sprintf("%d %s %.4f", e.Rank, e.Item, e.Score))
		}
		return got(rows, err)
	}
	return subject{r.Schema(), func() {
		check(r.Rate(t.Context(), "ann", "v1", 5))
		check(r.Rate(t.Context(), "ann", "v2", 4))
		check(r.Rate(t.Context(), "bob", "v1", 2.5))
	}, []step{
		{"", "All", func(ctx context.Context) outcome { return all(r.All(ctx)) }, "[{ann v1 5} {ann v2 4} {bob v1 2.5}]"},
		{"", "Top", func(ctx context.Context) outcome { return rounded(r.Top(ctx, 9)) }, "[1 ann 2.0562 2 bob 1.1267]"},
		{"", "TopByMean", func(ctx context.Context) outcome { return rounded(r.TopByMean(ctx, 9)) }, "[1 ann 4.5000 2 bob 2.5000]"},
		{"ann", "Get", func(ctx context.Context) outcome { return got(r.Get(ctx, "ann")) }, "{ann 2 4.5 0.5}"},
		{"bob", "Rate again", func(ctx context.Context) outcome { return done(r.Rate(ctx, "bob", "v1", 3)) }, "ok"},
		{"bob", "Get", func(ctx context.Context) outcome { return got(r.Get(ctx, "bob")) }, "{bob 1 3 0}"},
		{"ann", "Withdraw", func(ctx context.Context) outcome { return done(r.Withdraw(ctx, "ann", "v2")) }, "ok"},
		{"ann", "Get what is left", func(ctx context.Context) outcome { return got(r.Get(ctx, "ann")) }, "{ann 1 5 0}"},
		{"bob", "Remove", func(ctx context.Context) outcome { return done(r.Remove(ctx, "bob")) }, "ok"},
	}}
}

func trending(t *testing.T, env *testenv.Env) subject {
	tr := must(leaderboard.NewTrending(env.Client, "hot", time.Hour, &leaderboard.TrendingOptions{Namespace: env.Namespace}))
	rounded := func(score float64, err error) outcome { return got(fmt.Sprintf("%.6f", score), err) }
	return subject{tr.Schema(), func() {
		must(tr.Add(t.Context(), "ann", 8))
		must(tr.Add(t.Context(), "bob", 2))
	}, []step{
		{"", "Top", func(ctx context.Context) outcome {
			top, err := tr.Top(ctx, 9)
			var rows []string
			for _, e := range top {
				rows = append(rows, fmt.Sprintf("%d %s %.6f", e.Rank, e.Member, e.Score))
			}
			return got(rows, err)
		}, "[1 ann 8.000000 2 bob 2.000000]"},
		{"ann", "Score after a half-life", func(ctx context.Context) outcome {
			env.Advance(time.Hour)
			return rounded(tr.Score(ctx, "ann"))
		}, "4.000000"},
		{"bob", "Add", func(ctx context.Context) outcome { return rounded(tr.Add(ctx, "bob", 4)) }, "5.000000"},
		{"ann", "Remove", func(ctx context.Context) outcome { return done(tr.Remove(ctx, "ann")) }, "ok"},
	}}
}
