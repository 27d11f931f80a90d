package leaderboard_test

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

func openBoard(t *testing.T, env *testenv.Env, name string, o leaderboard.Options) *leaderboard.Board {
	t.Helper()
	o.Namespace = env.Namespace
	b, err := leaderboard.New(env.Client, name, &o)
	require.NoError(t, err)
	env.Audit(b.Schema())
	return b
}

func everything[T any](t *testing.T, items iter.Seq2[T, error]) []T {
	t.Helper()
	var all []T
	for item, err := range items {
		require.NoError(t, err)
		all = append(all, item)
	}
	return all
}

// A sheet is standings as a slice, in the order in which members reached their scores.
type sheet []leaderboard.Entry

func (s *sheet) remove(member string) {
	*s = slices.DeleteFunc(*s, func(e leaderboard.Entry) bool { return e.Member == member })
}

func (s *sheet) change(member string, combine func(old float64, there bool) float64) float64 {
	old, there := 0.0, false
	for _, e := range *s {
		if e.Member == member {
			old, there = e.Score, true
		}
	}
	score := combine(old, there)
	if !there || score != old {
		s.remove(member)
		*s = append(*s, leaderboard.Entry{Member: member, Score: score})
	}
	return score
}

func (s sheet) sorted(o leaderboard.Options, data map[string]string) []leaderboard.Entry {
	all, sign := append([]leaderboard.Entry{}, s...), -1
	if o.LowestFirst {
		sign = 1
	}
	slices.SortStableFunc(all, func(a, b leaderboard.Entry) int {
		if o.Ties == leaderboard.FirstWins {
			return sign * cmp.Compare(a.Score, b.Score)
		}
		return sign * cmp.Or(cmp.Compare(a.Score, b.Score), cmp.Compare(a.Member, b.Member))
	})
	distinct := map[float64]bool{}
	for i, e := range all {
		distinct[e.Score] = true
		all[i].Data = data[e.Member]
		all[i].Rank = map[leaderboard.Ties]int{
			leaderboard.Shared:    1 + slices.IndexFunc(all, func(other leaderboard.Entry) bool { return other.Score == e.Score }),
			leaderboard.Dense:     len(distinct),
			leaderboard.FirstWins: 1 + i,
		}[o.Ties]
	}
	return all
}

type boardModel struct {
	options    leaderboard.Options
	all, today sheet
	data       map[string]string
	votes      map[[2]string]int
	votedToday map[[2]string]int
}

func (m *boardModel) change(member string, combine func(float64, bool) float64) float64 {
	m.today.change(member, combine)
	return m.all.change(member, combine)
}

func plus(by float64) func(float64, bool) float64 {
	return func(old float64, _ bool) float64 { return old + by }
}

// step makes one random write to both b and m.
func (m *boardModel) step(t *testing.T, b *leaderboard.Board, random *rand.Rand) {
	ctx, member := t.Context(), testenv.OddIDs[random.IntN(14)]
	amount := []float64{-1, 0, 1, 1, 2, 0.1, 1e9}[random.IntN(7)]
	switch random.IntN(9) {
	case 0, 1:
		require.Equal(t, m.change(member, plus(amount)), incr(t, b, member, amount))
	case 2:
		m.change(member, func(float64, bool) float64 { return amount })
		require.NoError(t, b.Set(ctx, member, amount))
	case 3:
		best, err := b.KeepBest(ctx, member, amount)
		require.NoError(t, err)
		require.Equal(t, m.change(member, func(old float64, there bool) float64 {
			if there && old != amount && old < amount == m.options.LowestFirst {
				return old
			}
			return amount
		}), best)
	case 4:
		require.NoError(t, b.Remove(ctx, member))
		m.all.remove(member)
		m.today.remove(member)
		delete(m.data, member)
		for _, voter := range []string{"x", "y"} {
			m.votes[[2]string{member, voter}], m.votedToday[[2]string{member, voter}] = 0, 0
		}
	case 5:
		if b.SetData(ctx, member, member+"!") == nil {
			m.data[member] = member + "!"
		}
	default:
		key, v := [2]string{member, []string{"x", "y"}[random.IntN(2)]}, random.IntN(3)-1
		got, err := b.Vote(ctx, member, key[1], v)
		require.NoError(t, err)
		require.Equal(t, m.votes[key], got.Previous)
		if v != got.Previous {
			require.Equal(t, m.all.change(member, plus(float64(v-got.Previous))), got.Score)
			if v != m.votedToday[key] {
				m.today.change(member, plus(float64(v-m.votedToday[key])))
			}
			m.votes[key], m.votedToday[key] = v, v
		}
	}
}

func TestEveryReadMatchesASortedSlice(t *testing.T) {
	for seed := range 6 {
		o := leaderboard.Options{
			Ties: leaderboard.Ties(seed / 2), LowestFirst: seed%2 == 1, Periods: map[leaderboard.Period]time.Duration{leaderboard.Day: 0},
		}
		t.Run(fmt.Sprint(o.Ties, o.LowestFirst), func(t *testing.T) {
			testenv.Run(t, func(t *testing.T, env *testenv.Env) {
				b, random := openBoard(t, env, "b", o), rand.New(rand.NewPCG(uint64(seed), 2))
				m := boardModel{options: o, data: map[string]string{}, votes: map[[2]string]int{}}
				for range 3 {
					env.Advance(24 * time.Hour)
					m.today, m.votedToday = nil, map[[2]string]int{}
					for range 90 {
						m.step(t, b, random)
					}
					compareReads(t, b.Current(leaderboard.Day), m.today.sorted(o, m.data), random)
					compareReads(t, b, m.all.sorted(o, m.data), random)
				}
				votes, err := b.VotesBy(t.Context(), "x", testenv.OddIDs)
				require.NoError(t, err)
				for _, member := range testenv.OddIDs {
					require.Equal(t, m.votes[[2]string{member, "x"}], votes[member])
					require.NoError(t, b.Remove(t.Context(), member))
				}
				require.Empty(t, env.Keys())
			})
		})
	}
}

func compareReads(t *testing.T, s reader, want []leaderboard.Entry, random *rand.Rand) {
	t.Helper()
	ctx := t.Context()
	is := func(want []leaderboard.Entry) func([]leaderboard.Entry, error) {
		return func(got []leaderboard.Entry, err error) {
			t.Helper()
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
	page := func(of []leaderboard.Entry, offset, n int) []leaderboard.Entry {
		return of[min(offset, len(of)):min(offset+n, len(of))]
	}
	n, err := s.Count(ctx)
	require.NoError(t, err)
	require.Len(t, want, n)
	require.ElementsMatch(t, want, everything(t, s.All(ctx)))
	is(want)(s.Top(ctx, 1000))
	is(want)(s.Range(ctx, math.Inf(-1), math.Inf(1), 0, 1000))
	for i, e := range want {
		got, err := s.Get(ctx, e.Member)
		is(want[i:i+1])([]leaderboard.Entry{got}, err)
		is([]leaderboard.Entry{{Member: "absent"}, e})(s.GetMany(ctx, []string{"absent", e.Member}))
		each := random.IntN(4)
		is(want[max(0, i-each):min(n, i+each+1)])(s.Around(ctx, e.Member, each))
		is(page(want, i+1, each+1))(s.Page(ctx, i+1, each+1))
		inRange := slices.DeleteFunc(slices.Clone(want), func(other leaderboard.Entry) bool {
			return other.Score < e.Score || other.Score > e.Score+1
		})
		is(page(inRange, each, 3))(s.Range(ctx, e.Score, e.Score+1, each, 3))
	}
}

// reader is what Board and Standings both have.
type reader interface {
	Count(context.Context) (int, error)
	All(context.Context) iter.Seq2[leaderboard.Entry, error]
	Top(context.Context, int) ([]leaderboard.Entry, error)
	Page(ctx context.Context, offset, n int) ([]leaderboard.Entry, error)
	Range(ctx context.Context, least, most float64, offset, n int) ([]leaderboard.Entry, error)
	Around(context.Context, string, int) ([]leaderboard.Entry, error)
	Get(context.Context, string) (leaderboard.Entry, error)
	GetMany(context.Context, []string) ([]leaderboard.Entry, error)
}
