package main

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/leaderboard"
)

const wideScores = "{p}:scores"

func addScore(ctx context.Context, rdb redis.Cmdable, member string, score float64) error {
	return rdb.ZAdd(ctx, wideScores, redis.Z{Score: score, Member: member}).Err()
}

func (d *wideData) scores(x *turn, from, n int) error {
	return nonEmpty(d.rdb.ZRevRangeWithScores(x, wideScores, int64(from), int64(from+n-1)).Result())
}

func (d *wideData) addAndRemove(x *turn) error {
	key := d.fresh()
	return errors.Join(addScore(x, d.rdb, key, 1), d.rdb.ZRem(x, wideScores, key).Err())
}

// standings is what a board has in common with one of its periods.
type standings interface {
	Get(context.Context, string) (leaderboard.Entry, error)
	GetMany(context.Context, []string) ([]leaderboard.Entry, error)
	Top(context.Context, int) ([]leaderboard.Entry, error)
	Page(context.Context, int, int) ([]leaderboard.Entry, error)
	Around(context.Context, string, int) ([]leaderboard.Entry, error)
	Range(context.Context, float64, float64, int, int) ([]leaderboard.Entry, error)
	Count(context.Context) (int, error)
	All(context.Context) iter.Seq2[leaderboard.Entry, error]
}

func (d *wideData) score(i int) float64 {
	if d.tied {
		return 1
	}
	return float64(i)
}

func (d *wideData) putScore(ctx context.Context, p redis.Pipeliner, i int) {
	p.ZAddNX(ctx, wideScores, redis.Z{Score: d.score(i), Member: itemKey(i)})
}

// parseVote reads a field of the plain code's votes or ratings.
func parseVote(field, value string) error {
	if _, _, ok := strings.Cut(field, ":"); !ok {
		return errors.New("a vote has no voter")
	}
	return errOf(strconv.Atoi(value))
}

func (d *wideData) standingsCalls(b standings) []wideCall {
	ranks := func(x *turn, members ...string) error {
		return d.tx(x, func(p redis.Pipeliner) {
			for _, member := range members {
				p.ZScore(x, wideScores, member)
				p.ZRevRank(x, wideScores, member)
			}
		})
	}
	return []wideCall{
		{"Get", bySize | byTies | byKey,
			func(x *turn) error { return errOf(b.Get(x, x.key)) },
			func(x *turn) error { return ranks(x, x.key) }},
		{"GetMany", bySize | byTies | byKey,
			func(x *turn) error { return nonEmpty(b.GetMany(x, d.page(x, ""))) },
			func(x *turn) error { return ranks(x, d.page(x, "")...) }},
		{"Top", bySize | byTies,
			func(x *turn) error { return nonEmpty(b.Top(x, widePage)) },
			func(x *turn) error { return d.scores(x, 0, widePage) }},
		{"Page", bySize | byTies | byKey,
			func(x *turn) error { return nonEmpty(b.Page(x, x.i, widePage)) },
			func(x *turn) error { return d.scores(x, x.i, widePage) }},
		{"Around", bySize | byTies | byKey,
			func(x *turn) error { return nonEmpty(b.Around(x, x.key, 5)) },
			func(x *turn) error {
				rank, err := d.rdb.ZRevRank(x, wideScores, x.key).Result()
				return errors.Join(err, d.scores(x, max(int(rank)-5, 0), 11))
			}},
		{"Range", bySize | byTies,
			func(x *turn) error { return nonEmpty(b.Range(x, 0, d.score(x.i), 0, widePage)) },
			func(x *turn) error {
				by := &redis.ZRangeBy{Min: "0", Max: strconv.Itoa(int(d.score(x.i))), Count: widePage}
				return nonEmpty(d.rdb.ZRevRangeByScoreWithScores(x, wideScores, by).Result())
			}},
		{"Count", 0,
			func(x *turn) error { return errOf(b.Count(x)) },
			func(x *turn) error { return d.rdb.ZCard(x, wideScores).Err() }},
		{"All,1000", bySize | byTies,
			func(x *turn) error { return take(wideItems, b.All(x)) },
			func(x *turn) error { return d.scores(x, 0, wideItems) }},
	}
}

// wideStandings reads a month of a board that has periods. They rank as a board does,
// so only their size is varied.
func wideStandings(d *wideData) (func(context.Context) error, []wideCall) {
	b, err := leaderboard.New(d.rdb, "board", &leaderboard.Options{Periods: map[leaderboard.Period]time.Duration{leaderboard.Month: time.Hour}})
	if d.err = err; err != nil {
		return nil, nil
	}
	calls := d.standingsCalls(b.Current(leaderboard.Month))
	for i := range calls {
		calls[i].traits &= bySize
	}
	set := func(x *turn) error { return b.Set(x, x.key, d.score(x.i)) }
	put := func(ctx context.Context, p redis.Pipeliner, i int) {
		d.putScore(ctx, p, i)
		p.ZAdd(ctx, "{p}:ever", redis.Z{Score: d.score(i), Member: itemKey(i)})
	}
	return d.fillBoth(d.items, oneByOne(set), put), append(calls,
		wideCall{"At.Top", bySize,
			func(x *turn) error { return nonEmpty(b.At(leaderboard.Month, time.Now()).Top(x, widePage)) },
			func(x *turn) error { return d.scores(x, 0, widePage) }},
		wideCall{"Incr", bySize | byKey,
			func(x *turn) error { return errOf(b.Incr(x, x.key, 1)) },
			func(x *turn) error {
				return d.tx(x, func(p redis.Pipeliner) {
					p.ZIncrBy(x, "{p}:ever", 1, x.key)
					p.ZIncrBy(x, wideScores, 1, x.key)
					p.Expire(x, wideScores, time.Hour)
				})
			}})
}

func wideBoard(d *wideData) (func(context.Context) error, []wideCall) {
	b, err := leaderboard.New(d.rdb, "board", nil)
	d.err = err
	const votes = "{p}:votes"
	load := importing(b.Import, func(i int) leaderboard.Entry { return leaderboard.Entry{Member: itemKey(i), Score: d.score(i)} })
	// Each of the first 1,000 members has its share of the votes.
	vote := func(i int) leaderboard.Vote {
		return leaderboard.Vote{Member: itemKey(i % wideItems), Voter: "user-" + strconv.Itoa(i/wideItems), Value: 1, Counted: true}
	}
	loadVotes := importing(b.ImportVotes, vote)
	putVote := func(ctx context.Context, p redis.Pipeliner, i int) {
		v := vote(i)
		p.HSetNX(ctx, votes, v.Voter+":"+v.Member, v.Value)
	}
	fill := func(ctx context.Context) error {
		if err := d.fillBoth(d.items, load, d.putScore)(ctx); err != nil || d.tied {
			return err
		}
		return d.fillBoth(d.items, loadVotes, putVote)(ctx)
	}
	return fill, slices.Concat(d.standingsCalls(b), []wideCall{
		{"AllVotes,1000", bySize,
			func(x *turn) error { return take(wideItems, b.AllVotes(x)) },
			func(x *turn) error { return d.scanPage(x, votes, parseVote) }},
		{"Set", bySize | byTies | byKey,
			func(x *turn) error { return b.Set(x, x.key, float64(x.i+len(x.user))) },
			func(x *turn) error { return addScore(x, d.rdb, x.key, float64(x.i+len(x.user))) }},
		{"KeepBest", bySize | byKey,
			func(x *turn) error { return errOf(b.KeepBest(x, x.key, float64(x.i))) },
			func(x *turn) error {
				return d.pipe(x, func(p redis.Pipeliner) {
					p.ZAddGT(x, wideScores, redis.Z{Score: float64(x.i), Member: x.key})
					p.ZScore(x, wideScores, x.key)
				})
			}},
		{"Incr", bySize | byTies | byKey,
			func(x *turn) error { return errOf(b.Incr(x, x.key, 1)) },
			func(x *turn) error { return d.rdb.ZIncrBy(x, wideScores, 1, x.key).Err() }},
		{"SetData", byKey,
			func(x *turn) error { return b.SetData(x, x.key, d.body) },
			func(x *turn) error { return d.rdb.HSet(x, "{p}:data", x.key, d.body).Err() }},
		{"Set+Remove", bySize | byTies,
			func(x *turn) error {
				key := d.fresh()
				return errors.Join(b.Set(x, key, 1), b.Remove(x, key))
			},
			d.addAndRemove},
		{"Vote", bySize | byKey,
			func(x *turn) error { return errOf(b.Vote(x, x.key, x.user, 1)) },
			func(x *turn) error {
				added, err := d.rdb.HSet(x, votes, x.user+":"+x.key, 1).Result()
				if added == 0 {
					return err
				}
				return d.rdb.ZIncrBy(x, wideScores, 1, x.key).Err()
			}},
		{"VotesBy", bySize | byKey,
			func(x *turn) error { return errOf(b.VotesBy(x, x.user, d.page(x, ""))) },
			func(x *turn) error { return d.rdb.HMGet(x, votes, d.page(x, x.user+":")...).Err() }},
		d.importCall("Import", bySize|byTies, load, d.putScore),
		d.importCall("ImportVotes", bySize, loadVotes, putVote),
	})
}

// plainRate sets a voter's rating of an item, or withdraws it for 0. It keeps the
// item's count, sum and sum of squares, and ranks it by its mean.
var plainRate = redis.NewScript(`
local item, field, new = ARGV[1], ARGV[2] .. ':' .. ARGV[1], tonumber(ARGV[3])
local old = tonumber(redis.call('HGET', KEYS[1], field) or 0)
if new == old then return 0 end
if new > 0 then redis.call('HSET', KEYS[1], field, new) else redis.call('HDEL', KEYS[1], field) end
local n, sum, squares = (redis.call('HGET', KEYS[2], item) or '0 0 0'):match('(%d+) (%d+) (%d+)')
n, sum, squares = n + math.min(new, 1) - math.min(old, 1), sum + new - old, squares + new * new - old * old
if n == 0 then return redis.call('HDEL', KEYS[2], item) + redis.call('ZREM', KEYS[3], item) end
redis.call('HSET', KEYS[2], item, n .. ' ' .. sum .. ' ' .. squares)
return redis.call('ZADD', KEYS[3], sum / n, item)`)

func wideRatings(d *wideData) (func(context.Context) error, []wideCall) {
	r, err := leaderboard.NewRatings(d.rdb, "ratings", nil)
	d.err = err
	const ratings, summaries = "{p}:ratings", "{p}:summaries"
	rate := func(ctx context.Context, rdb redis.Scripter, item, voter string, value int) error {
		return plainRate.EvalSha(ctx, rdb, []string{ratings, summaries, wideScores}, item, voter, value).Err()
	}
	unrate := func(x *turn) error {
		item := d.fresh()
		return errors.Join(rate(x, d.rdb, item, x.user, 4), rate(x, d.rdb, item, x.user, 0))
	}
	sums := func(x *turn, items ...string) error {
		all, err := d.rdb.HMGet(x, summaries, items...).Result()
		for _, summary := range all {
			text, _ := summary.(string)
			for number := range strings.SplitSeq(text, " ") {
				err = errors.Join(err, errOf(strconv.Atoi(number)))
			}
		}
		return err
	}
	top := func(x *turn) error {
		items, err := d.rdb.ZRevRange(x, wideScores, 0, widePage-1).Result()
		return errors.Join(err, sums(x, items...))
	}
	load := importing(r.Import, func(i int) leaderboard.Rating {
		return leaderboard.Rating{Item: itemKey(i), Voter: names[i%len(names)], Value: float64(1 + i%5)}
	})
	put := func(ctx context.Context, p redis.Pipeliner, i int) {
		_ = rate(ctx, p, itemKey(i), names[i%len(names)], 1+i%5)
	}
	fill := func(ctx context.Context) error {
		if err := plainRate.Load(ctx, d.rdb).Err(); err != nil {
			return err
		}
		return d.fillBoth(d.items, load, put)(ctx)
	}
	return fill, []wideCall{
		{"Get", bySize | byKey,
			func(x *turn) error { return errOf(r.Get(x, x.key)) },
			func(x *turn) error { return sums(x, x.key) }},
		{"GetMany", bySize | byKey,
			func(x *turn) error { return nonEmpty(r.GetMany(x, d.page(x, ""))) },
			func(x *turn) error { return sums(x, d.page(x, "")...) }},
		{"Top", bySize,
			func(x *turn) error { return nonEmpty(r.Top(x, widePage)) },
			top},
		{"TopByMean", bySize,
			func(x *turn) error { return nonEmpty(r.TopByMean(x, widePage)) },
			top},
		{"RatingsBy", bySize | byKey,
			func(x *turn) error { return errOf(r.RatingsBy(x, x.user, d.page(x, ""))) },
			func(x *turn) error { return d.rdb.HMGet(x, ratings, d.page(x, x.user+":")...).Err() }},
		{"All,1000", bySize,
			func(x *turn) error { return take(wideItems, r.All(x)) },
			func(x *turn) error { return d.scanPage(x, ratings, parseVote) }},
		{"Rate+Withdraw", bySize,
			func(x *turn) error {
				item := d.fresh()
				return errors.Join(r.Rate(x, item, x.user, 4), r.Withdraw(x, item, x.user))
			},
			unrate},
		{"Rate+Remove", bySize,
			func(x *turn) error {
				item := d.fresh()
				return errors.Join(r.Rate(x, item, x.user, 4), r.Remove(x, item))
			},
			unrate},
		{"Rate", bySize | byKey,
			func(x *turn) error { return r.Rate(x, x.key, x.user, 4) },
			func(x *turn) error { return rate(x, d.rdb, x.key, x.user, 4) }},
		d.importCall("Import", bySize, load, put),
	}
}

// wideTrending's plain code decays forward: later events weigh more, which costs Redis nothing.
func wideTrending(d *wideData) (func(context.Context) error, []wideCall) {
	t, err := leaderboard.NewTrending(d.rdb, "trending", time.Hour, nil)
	d.err = err
	at := time.Now().Add(-time.Minute)
	load := importing(t.Import, func(i int) leaderboard.TrendingScore {
		return leaderboard.TrendingScore{Member: itemKey(i), Score: float64(i + 1), At: at}
	})
	return d.fillBoth(d.items, load, d.putScore), []wideCall{
		{"Score", bySize | byKey,
			func(x *turn) error { return errOf(t.Score(x, x.key)) },
			func(x *turn) error { return d.rdb.ZScore(x, wideScores, x.key).Err() }},
		{"Top", bySize,
			func(x *turn) error { return nonEmpty(t.Top(x, widePage)) },
			func(x *turn) error { return d.scores(x, 0, widePage) }},
		{"All,1000", bySize,
			func(x *turn) error { return take(wideItems, t.All(x)) },
			func(x *turn) error { return d.scores(x, 0, wideItems) }},
		{"Add", bySize | byKey,
			func(x *turn) error { return errOf(t.Add(x, x.key, 1)) },
			func(x *turn) error { return d.rdb.ZIncrBy(x, wideScores, 1, x.key).Err() }},
		{"Add+Remove", bySize,
			func(x *turn) error {
				key := d.fresh()
				return errors.Join(errOf(t.Add(x, key, 1)), t.Remove(x, key))
			},
			d.addAndRemove},
		d.importCall("Import", bySize, load, d.putScore),
	}
}
