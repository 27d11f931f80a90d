package main

import (
	"context"
	"errors"
	"strconv"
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

func wideBoard(d *wideData) (func(context.Context) error, []wideCall) {
	b, err := leaderboard.New(d.rdb, "board", nil)
	d.err = err
	score := func(i int) float64 {
		if d.tied {
			return 1
		}
		return float64(i)
	}
	ranks := func(x *turn, members ...string) error {
		return d.tx(x, func(p redis.Pipeliner) {
			for _, member := range members {
				p.ZScore(x, wideScores, member)
				p.ZRevRank(x, wideScores, member)
			}
		})
	}
	fill := func(ctx context.Context) error {
		entries := generate(d.items, func(i int) leaderboard.Entry { return leaderboard.Entry{Member: itemKey(i), Score: score(i)} })
		return errors.Join(errOf(b.Import(ctx, entries, nil)),
			d.stock(ctx, func(p redis.Pipeliner, i int) { _ = addScore(ctx, p, itemKey(i), score(i)) }))
	}
	return fill, []wideCall{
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
			func(x *turn) error { return nonEmpty(b.Range(x, 0, score(x.i), 0, widePage)) },
			func(x *turn) error {
				by := &redis.ZRangeBy{Min: "0", Max: strconv.Itoa(int(score(x.i))), Count: widePage}
				return nonEmpty(d.rdb.ZRevRangeByScoreWithScores(x, wideScores, by).Result())
			}},
		{"Count", 0,
			func(x *turn) error { return errOf(b.Count(x)) },
			func(x *turn) error { return d.rdb.ZCard(x, wideScores).Err() }},
		{"All,1000", bySize | byTies,
			func(x *turn) error { return take(wideItems, b.All(x)) },
			func(x *turn) error { return d.scores(x, 0, wideItems) }},
		{"Set", bySize | byTies | byKey,
			func(x *turn) error { return b.Set(x, x.key, float64(x.i+len(x.user))) },
			func(x *turn) error { return addScore(x, d.rdb, x.key, float64(x.i+len(x.user))) }},
		{"KeepBest", bySize | byKey,
			func(x *turn) error { return errOf(b.KeepBest(x, x.key, float64(x.i))) },
			func(x *turn) error {
				return d.rdb.ZAddGT(x, wideScores, redis.Z{Score: float64(x.i), Member: x.key}).Err()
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
			func(x *turn) error { return d.addAndRemove(x) }},
		{"Vote", bySize | byKey,
			func(x *turn) error { return errOf(b.Vote(x, x.key, x.user, 1)) },
			func(x *turn) error {
				added, err := d.rdb.HSet(x, "{p}:votes:"+x.key, x.user, 1).Result()
				if added == 0 {
					return err
				}
				return d.rdb.ZIncrBy(x, wideScores, 1, x.key).Err()
			}},
		{"VotesBy", byKey,
			func(x *turn) error { return errOf(b.VotesBy(x, x.user, d.page(x, ""))) },
			func(x *turn) error { return d.rdb.HMGet(x, "{p}:by:"+x.user, d.page(x, "")...).Err() }},
	}
}

func wideRatings(d *wideData) (func(context.Context) error, []wideCall) {
	r, err := leaderboard.NewRatings(d.rdb, "ratings", nil)
	d.err = err
	rate := func(ctx context.Context, p redis.Pipeliner, item, voter string, value float64) {
		p.HSet(ctx, "{p}:ratings", item+":"+voter, value)
		p.HIncrBy(ctx, "{p}:counts", item, 1)
		p.ZIncrBy(ctx, wideScores, value, item)
	}
	// The plain code reads the voter's earlier rating first, to take it off the sum.
	rerate := func(x *turn, item string) error {
		old, err := d.rdb.HGet(x, "{p}:ratings", item+":"+x.user).Float64()
		if err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
		return d.tx(x, func(p redis.Pipeliner) { rate(x, p, item, x.user, 4-old) })
	}
	unrate := func(x *turn) error {
		item := d.fresh()
		return errors.Join(rerate(x, item), d.tx(x, func(p redis.Pipeliner) {
			p.HDel(x, "{p}:ratings", item+":"+x.user)
			p.HDel(x, "{p}:counts", item)
			p.ZRem(x, wideScores, item)
		}))
	}
	sums := func(x *turn, items ...string) error {
		return d.tx(x, func(p redis.Pipeliner) { p.HMGet(x, "{p}:counts", items...); p.ZMScore(x, wideScores, items...) })
	}
	top := func(x *turn) error {
		items, err := d.rdb.ZRevRange(x, wideScores, 0, widePage-1).Result()
		return errors.Join(err, sums(x, items...))
	}
	fill := func(ctx context.Context) error {
		all := generate(d.items, func(i int) leaderboard.Rating {
			return leaderboard.Rating{Item: itemKey(i), Voter: names[i%len(names)], Value: float64(1 + i%5)}
		})
		return errors.Join(errOf(r.Import(ctx, all, nil)),
			d.stock(ctx, func(p redis.Pipeliner, i int) { rate(ctx, p, itemKey(i), names[i%len(names)], float64(1+i%5)) }))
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
		{"RatingsBy", byKey,
			func(x *turn) error { return errOf(r.RatingsBy(x, x.user, d.page(x, ""))) },
			func(x *turn) error { return d.rdb.HMGet(x, "{p}:ratings", d.page(x, x.user)...).Err() }},
		{"All,1000", bySize,
			func(x *turn) error { return take(wideItems, r.All(x)) },
			func(x *turn) error { return nonEmptyPage(d.rdb.HScan(x, "{p}:ratings", 0, "", wideItems).Result()) }},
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
			func(x *turn) error { return rerate(x, x.key) }},
	}
}

func wideTrending(d *wideData) (func(context.Context) error, []wideCall) {
	t, err := leaderboard.NewTrending(d.rdb, "trending", time.Hour, nil)
	d.err = err
	fill := func(ctx context.Context) error {
		at := time.Now().Add(-time.Minute)
		all := generate(d.items, func(i int) leaderboard.TrendingScore {
			return leaderboard.TrendingScore{Member: itemKey(i), Score: float64(i + 1), At: at}
		})
		return errors.Join(errOf(t.Import(ctx, all, nil)),
			d.stock(ctx, func(p redis.Pipeliner, i int) { _ = addScore(ctx, p, itemKey(i), float64(i+1)) }))
	}
	return fill, []wideCall{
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
			func(x *turn) error { return d.addAndRemove(x) }},
	}
}
