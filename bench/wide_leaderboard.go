package main

import (
	"context"
	"errors"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/redkit/redkit/leaderboard"
)

const (
	plainTop          = "ZREVRANGE {p}:scores 0 9 WITHSCORES"
	plainThousand     = "ZREVRANGE {p}:scores 0 999 WITHSCORES"
	plainPageOfScores = "ZREVRANGE {p}:scores $i $pageEnd WITHSCORES"
	plainIncr         = "ZINCRBY {p}:scores 1 $key"
)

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

func (d *wideData) score(i int) int {
	if d.tied {
		return 1
	}
	return i
}

// parseNumbers reads the numbers in each string of a plain reply.
func parseNumbers(x *turn) (err error) {
	for _, text := range x.reply {
		for number := range strings.SplitSeq(text, " ") {
			err = errors.Join(err, errOf(strconv.Atoi(number)))
		}
	}
	return nonEmpty(x.reply, err)
}

// standingsCalls also defines $score.
func (d *wideData) standingsCalls(b standings) []wideCall {
	d.vars["score"] = func(x *turn) string { return strconv.Itoa(d.score(x.i)) }
	return []wideCall{
		{"Get", bySize | byTies | byKey, ofKey(b.Get), d.plain("MULTI ZSCORE {p}:scores $key; ZREVRANK {p}:scores $key")},
		{"GetMany", bySize | byTies | byKey, func(x *turn) error { return nonEmpty(b.GetMany(x, d.keys(x))) },
			d.plain("MULTI EACH $keys ZSCORE {p}:scores $each; EACH $keys ZREVRANK {p}:scores $each")},
		{"Top", bySize | byTies, onePage(b.Top), d.plain(plainTop)},
		{"Page", bySize | byTies | byKey, func(x *turn) error { return nonEmpty(b.Page(x, x.i, widePage)) }, d.plain(plainPageOfScores)},
		{"Around", bySize | byTies | byKey, func(x *turn) error { return nonEmpty(b.Around(x, x.key, 5)) },
			d.plain("ZREVRANK {p}:scores $key", plainPageOfScores)},
		{"Range", bySize | byTies, func(x *turn) error { return nonEmpty(b.Range(x, 0, float64(d.score(x.i)), 0, widePage)) },
			d.plain("ZREVRANGEBYSCORE {p}:scores $score 0 WITHSCORES LIMIT 0 10")},
		{"Count", 0, noArgs(b.Count), d.plain("ZCARD {p}:scores")},
		{"All,1000", bySize | byTies, first(wideItems, b.All), d.plain(plainThousand)},
	}
}

// wideStandings reads a month of a board that has periods. They rank as a board does,
// so only their size is varied.
func wideStandings(d *wideData) (task, []wideCall) {
	b := must(leaderboard.New(d.rdb, "board", &leaderboard.Options{Periods: map[leaderboard.Period]time.Duration{leaderboard.Month: time.Hour}}))
	calls := d.standingsCalls(b.Current(leaderboard.Month))
	for i := range calls {
		calls[i].traits &= bySize
	}
	set := func(x *turn) error { return b.Set(x, x.key, float64(x.i)) }
	return fillBoth(d.items, d.oneByOne(set), d.stock("ZADD {p}:scores $i $key; ZADD {p}:ever $i $key")), append(calls, []wideCall{
		{"At.Top", bySize, func(x *turn) error { return nonEmpty(b.At(leaderboard.Month, time.Now()).Top(x, widePage)) }, d.plain(plainTop)},
		{"Incr", bySize | byKey, func(x *turn) error { return errOf(b.Incr(x, x.key, 1)) },
			d.plain("MULTI ZINCRBY {p}:ever 1 $key; " + plainIncr + "; EXPIRE {p}:scores 3600")},
	}...)
}

func wideBoard(d *wideData) (task, []wideCall) {
	b := must(leaderboard.New(d.rdb, "board", nil))
	reads := d.standingsCalls(b)
	load := importing(b.Import, func(i int) leaderboard.Entry {
		return leaderboard.Entry{Member: itemKey(i), Score: float64(d.score(i))}
	})
	put := d.stock("ZADD {p}:scores NX $score $key")

	// Each of the first 1,000 members has its share of the votes.
	vote := func(i int) leaderboard.Vote {
		return leaderboard.Vote{Member: itemKey(i % wideItems), Voter: "user-" + strconv.Itoa(i/wideItems), Value: 1, Counted: true}
	}
	loadVotes := importing(b.ImportVotes, vote)
	putVotes := d.stock("HSETNX {p}:votes $user:$key 1", func(x *turn) {
		v := vote(x.i)
		x.user, x.key = v.Voter, v.Member
	})
	plainVote := func(x *turn) error {
		added, err := d.rdb.HSet(x, "{p}:votes", x.user+":"+x.key, 1).Result()
		if added == 0 {
			return err
		}
		return d.rdb.ZIncrBy(x, "{p}:scores", 1, x.key).Err()
	}

	// The score varies with the user, so that a Set can change it.
	changed := func(x *turn) int { return x.i + len(x.user) }
	d.vars["changed"] = func(x *turn) string { return strconv.Itoa(changed(x)) }

	fill := fillBoth(d.items, load, put)
	if !d.tied {
		fill = inOrder(fill, fillBoth(d.items, loadVotes, putVotes))
	}
	return fill, append(reads, []wideCall{
		{"AllVotes,1000", bySize, first(wideItems, b.AllVotes), steps(d.plain("HSCAN {p}:votes 0 COUNT 1000"), parseNumbers)},
		{"Set", bySize | byTies | byKey, func(x *turn) error { return b.Set(x, x.key, float64(changed(x))) }, d.plain("ZADD {p}:scores $changed $key")},
		{"KeepBest", bySize | byKey, func(x *turn) error { return errOf(b.KeepBest(x, x.key, float64(x.i))) },
			d.plain("ZADD {p}:scores GT $i $key; ZSCORE {p}:scores $key")},
		{"Incr", bySize | byTies | byKey, func(x *turn) error { return errOf(b.Incr(x, x.key, 1)) }, d.plain(plainIncr)},
		{"SetData", byKey, func(x *turn) error { return b.SetData(x, x.key, d.body) }, d.plain("HSET {p}:data $key $body")},
		{"Set+Remove", bySize | byTies | newKey, func(x *turn) error { return errors.Join(b.Set(x, x.key, 1), b.Remove(x, x.key)) },
			d.plain("ZADD {p}:scores 1 $key", "ZREM {p}:scores $key")},
		{"Vote", bySize | byKey, func(x *turn) error { return errOf(b.Vote(x, x.key, x.user, 1)) }, plainVote},
		{"VotesBy", bySize | byKey, func(x *turn) error { return errOf(b.VotesBy(x, x.user, d.keys(x))) }, d.plain("HMGET {p}:votes $user:$keys")},
		d.importCall("Import", bySize|byTies, load, put),
		d.importCall("ImportVotes", bySize, loadVotes, putVotes),
	}...)
}

// plainRate sets a voter's rating of an item, or withdraws it for 0. It keeps the
// item's count, sum and sum of squares, and ranks it by its mean.
const plainRate = `
local item, field, new = ARGV[1], ARGV[2] .. ':' .. ARGV[1], tonumber(ARGV[3])
local old = tonumber(redis.call('HGET', KEYS[1], field) or 0)
if new == old then return 0 end
if new > 0 then redis.call('HSET', KEYS[1], field, new) else redis.call('HDEL', KEYS[1], field) end
local n, sum, squares = (redis.call('HGET', KEYS[2], item) or '0 0 0'):match('(%d+) (%d+) (%d+)')
n, sum, squares = n + math.min(new, 1) - math.min(old, 1), sum + new - old, squares + new * new - old * old
if n == 0 then return redis.call('HDEL', KEYS[2], item) + redis.call('ZREM', KEYS[3], item) end
redis.call('HSET', KEYS[2], item, n .. ' ' .. sum .. ' ' .. squares)
return redis.call('ZADD', KEYS[3], sum / n, item)`

func wideRatings(d *wideData) (task, []wideCall) {
	r := must(leaderboard.NewRatings(d.rdb, "ratings", nil))
	stars := func(i int) int { return 1 + i%5 }
	load := importing(r.Import, func(i int) leaderboard.Rating {
		return leaderboard.Rating{Item: itemKey(i), Voter: names[i%len(names)], Value: float64(stars(i))}
	})
	giveFour := func(x *turn) error { return r.Rate(x, x.key, x.user, 4) }

	d.vars["stars"] = func(x *turn) string { return strconv.Itoa(stars(x.i)) }
	rate := d.script(plainRate) + " 3 {p}:ratings {p}:summaries {p}:scores $key $user "
	put, unrate := d.stock(rate+"$stars"), d.plain(rate+"4", rate+"0")
	top := steps(d.plain("ZREVRANGE {p}:scores 0 9", "HMGET {p}:summaries $reply"), parseNumbers)

	return fillBoth(d.items, load, put), []wideCall{
		{"Get", bySize | byKey, ofKey(r.Get), steps(d.plain("HGET {p}:summaries $key"), parseNumbers)},
		{"GetMany", bySize | byKey, func(x *turn) error { return nonEmpty(r.GetMany(x, d.keys(x))) }, steps(d.plain("HMGET {p}:summaries $keys"), parseNumbers)},
		{"Top", bySize, onePage(r.Top), top},
		{"TopByMean", bySize, onePage(r.TopByMean), top},
		{"RatingsBy", bySize | byKey, func(x *turn) error { return errOf(r.RatingsBy(x, x.user, d.keys(x))) }, d.plain("HMGET {p}:ratings $user:$keys")},
		{"All,1000", bySize, first(wideItems, r.All), steps(d.plain("HSCAN {p}:ratings 0 COUNT 1000"), parseNumbers)},
		{"Rate+Withdraw", bySize | newKey, steps(giveFour, func(x *turn) error { return r.Withdraw(x, x.key, x.user) }), unrate},
		{"Rate+Remove", bySize | newKey, steps(giveFour, func(x *turn) error { return r.Remove(x, x.key) }), unrate},
		{"Rate", bySize | byKey, giveFour, d.plain(rate + "4")},
		d.importCall("Import", bySize, load, put),
	}
}

// wideTrending's plain side decays forward: later events weigh more, which costs Redis nothing.
func wideTrending(d *wideData) (task, []wideCall) {
	t := must(leaderboard.NewTrending(d.rdb, "trending", time.Hour, nil))
	at := time.Now().Add(-time.Minute)
	load := importing(t.Import, func(i int) leaderboard.TrendingScore {
		return leaderboard.TrendingScore{Member: itemKey(i), Score: float64(i + 1), At: at}
	})
	add := func(x *turn) error { return errOf(t.Add(x, x.key, 1)) }
	put := d.stock("ZADD {p}:scores NX $i $key")
	return fillBoth(d.items, load, put), []wideCall{
		{"Score", bySize | byKey, ofKey(t.Score), d.plain("ZSCORE {p}:scores $key")},
		{"Top", bySize, onePage(t.Top), d.plain(plainTop)},
		{"All,1000", bySize, first(wideItems, t.All), d.plain(plainThousand)},
		{"Add", bySize | byKey, add, d.plain(plainIncr)},
		{"Add+Remove", bySize | newKey, steps(add, func(x *turn) error { return t.Remove(x, x.key) }), d.plain(plainIncr, "ZREM {p}:scores $key")},
		d.importCall("Import", bySize, load, put),
	}
}
