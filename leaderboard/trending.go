package leaderboard

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/cursor"
	"github.com/redkit/redkit/internal/importer"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/stale"
	"github.com/redkit/redkit/keys"
)

// The highest score fades in under 128 half-lives, which lua/lib/trending.lua relies on.
const (
	trendingFaded     = 1e-6
	trendingMaxWeight = 1e12
	trendingMaxScore  = 1e30
)

var (
	trendingAdd    = script.Write("leaderboard: Add", lua("trending_add"), (*script.Reply).Float)
	trendingRemove = script.Write("leaderboard: Remove", lua("trending_remove"), (*script.Reply).None)
	trendingImport = script.Write("leaderboard: Import", lua("trending_import"), (*script.Reply).Text)
	trendingGet    = script.Read("leaderboard: Score", lua("trending_get"), (*script.Reply).Float)
	trendingTop    = script.Read("leaderboard: Top", lua("trending_top"), script.All(trendingReadEra))
	trendingScan   = script.Read("leaderboard: All", lua("trending_scan"), func(r *script.Reply) trendingPage {
		return trendingPage{trendingCursor{r.Int64(), r.Text()}, r.Time(), trendingReadEra(r)}
	})
)

var trendingLists = instance.Declare("leaderboard: NewTrending", "trending",
	keys.Layout{Template: "state", Type: keys.Hash, Expires: true,
		Description: "`halflife` in microseconds, and the `era` of the last write."},
	keys.Layout{Template: "scores:<era>", Type: keys.SortedSet, Expires: true,
		Description: "The members last added to in an era of 128 half-lives, by their score as of its start."},
)

// TrendingOptions adjusts [NewTrending].
type TrendingOptions struct {
	// Namespace goes before every key. It may not have a hash tag.
	Namespace keys.Space

	// MaxStale lets Top answer from process memory, with scores up to this old.
	// This value's own Remove and Import show at once. The default, 0, always asks Redis.
	MaxStale time.Duration
}

// Trending ranks members by scores that halve with every half-life, on Redis's
// clock and with no background job. A member whose score falls below 0.000001
// has faded: no read shows it, and it leaves memory.
type Trending struct {
	slot   *script.Slot
	schema *keys.Schema
	tops   *stale.Cache[int, []Entry]
}

// NewTrending returns the list with this name. halfLife is from a second to 366
// days. It is stored with the scores, and calls with another one get
// redkit.ErrConflict.
func NewTrending(rdb redis.UniversalClient, name string, halfLife time.Duration, o *TrendingOptions) (*Trending, error) {
	opts := instance.Options(o)
	in, err := trendingLists.Open(instance.Config{
		Client: rdb, Name: name, Namespace: opts.Namespace,
		Settings: []script.Arg{script.Int(halfLife.Microseconds()), script.Float("faded", trendingFaded)},
		Checks: []script.Arg{
			script.Range("halfLife", halfLife, time.Second, 366*24*time.Hour),
			script.Duration("MaxStale", opts.MaxStale, 0),
		},
	})
	if err != nil {
		return nil, err
	}
	return &Trending{in.Slots[0], in.Schema, stale.New(opts.MaxStale, func(_ int, entries []Entry) int {
		return sizeOfPage(pageKey{}, entries)
	})}, nil
}

// Schema returns the keys of the list, for [keys.Audit].
func (t *Trending) Schema() *keys.Schema { return t.schema }

// Add adds weight, from 0.000001 to 10¹², to member's score, and returns the new
// score. After redkit.ErrOutcomeUnknown a retry may count twice.
func (t *Trending) Add(ctx context.Context, member string, weight float64) (score float64, err error) {
	return trendingAdd.Do(ctx, t.slot, script.ID("member", member), trendingAmount("weight", weight, trendingFaded, trendingMaxWeight))
}

func trendingAmount(field string, f, least, most float64) script.Arg {
	if f < least || f > most {
		return script.Invalid("%s is %v; it must be from %v to %v", field, f, least, most)
	}
	return script.Float(field, f)
}

// Score returns member's score now, which is 0 if it is unknown or has faded.
func (t *Trending) Score(ctx context.Context, member string) (float64, error) {
	return trendingGet.Do(ctx, t.slot, script.ID("member", member))
}

// Remove takes member off the list, if it is there.
func (t *Trending) Remove(ctx context.Context, member string) error {
	defer t.tops.Edited()
	_, err := trendingRemove.Do(ctx, t.slot, script.ID("member", member))
	return err
}

// Top returns the n members with the highest scores now, up to 1,000. Equal
// scores share a rank.
func (t *Trending) Top(ctx context.Context, n int) ([]Entry, error) {
	entries, err := t.tops.Get(n, func() ([]Entry, time.Duration, error) {
		eras, err := trendingTop.Do(ctx, t.slot, script.Page("n", n))
		if err != nil {
			return nil, 0, err
		}
		best := slices.Concat(eras...)
		slices.SortFunc(best, func(a, b Entry) int {
			return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Member, a.Member))
		})
		return window{entries: best[:min(n, len(best))]}.ranked(Shared), 0, nil
	})
	return slices.Clone(entries), err
}

// trendingReadEra reads the members that have not faded, with their true scores.
func trendingReadEra(r *script.Reply) (entries []Entry) {
	inflation, rows := r.Float(), r.List()
	entries = slices.Grow(entries, rows.Len()/2)
	for rows.More() {
		if member, stored := rows.Text(), rows.Float(); stored >= trendingFaded*inflation {
			entries = append(entries, Entry{Member: member, Score: stored / inflation, Rank: 1})
		}
	}
	return entries
}

// A TrendingScore is the score that a member had at some time.
type TrendingScore struct {
	Member string
	Score  float64
	At     time.Time
}

// Import adds members, each with its Score decayed from At until now, as
// [redkit.ImportOptions] describes. One that has faded by now counts as unchanged.
func (t *Trending) Import(ctx context.Context, scores iter.Seq2[TrendingScore, error], o *redkit.ImportOptions) (redkit.ImportReport, error) {
	defer t.tops.Edited()
	return importer.Run(ctx, trendingImport, t.slot, scores, o, func(s TrendingScore) []script.Arg {
		at := script.Time("At", s.At)
		if s.At.IsZero() {
			at = script.Invalid("At is not set; it must be the time at which the member had this Score")
		}
		return []script.Arg{script.ID("Member", s.Member), trendingAmount("Score", s.Score, 0, trendingMaxScore), at}
	})
}

type trendingCursor struct {
	era  int64
	scan string
}

type trendingPage struct {
	next    trendingCursor
	at      time.Time
	entries []Entry
}

// All yields every member that has not faded, in no order and in the form that
// Import takes. A member that is there throughout is yielded, and may be more
// than once if scores change meanwhile. An error is the last thing yielded.
func (t *Trending) All(ctx context.Context) iter.Seq2[TrendingScore, error] {
	return cursor.All(func(at trendingCursor) (scores []TrendingScore, next trendingCursor, err error) {
		page, err := trendingScan.Do(ctx, t.slot, script.Int(at.era), script.Raw(at.scan))
		scores = make([]TrendingScore, 0, len(page.entries))
		for _, e := range page.entries {
			scores = append(scores, TrendingScore{e.Member, e.Score, page.at})
		}
		return scores, page.next, err
	})
}
