package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/throttle"
)

const (
	boardCount = 500
	topSize    = 10
)

// deployedRows have the shape of a service: many processes, and requests that
// make different calls on many instances.
func deployedRows() []row {
	allow := redkitAllow(throttle.TokenBucket(1, period, burst))
	ownRequest := inTurn(allow, redkitCache, scoring(redkitBoard))
	peerRequest := inTurn(redisRate, recipeCache, scoring(recipeBoard))
	request := func(processes, callers int, target float64) row {
		return row{name: "Request", processes: processes, callers: callers, sides: []side{
			{name: "redkit", start: ownRequest}, {"redis_rate and plain commands", target, peerRequest},
		}}
	}
	onCluster, distant := request(16, 4, 0), request(16, 4, 0)
	onCluster.cluster = true
	distant.delay = time.Millisecond

	single := func(name string, own starter, peer side) row {
		return row{name: name, processes: 32, callers: 1, sides: []side{{name: "redkit", start: own}, peer}}
	}
	return []row{
		request(1, 1, 0.5),
		request(32, 1, 0.9),
		request(16, 4, 1.4),
		request(4, 16, 2),
		request(1, 64, 2),
		onCluster,
		distant,
		single("Allow", allow, side{"redis_rate", 0.95, redisRate}),
		single("Enqueue", enqueuing(redkitBroker), side{"asynq", 0.8, enqueuing(asynqBroker)}),
		single("Post", posting(redkitChat), side{"centrifuge", 0.8, posting(centrifugeChat)}),
		single("Cache hit", redkitCache, side{"GET", 0.85, recipeCache}),
		single("Top(10)", ranking(redkitBoard), side{"ZREVRANGE", 0.85, ranking(recipeBoard)}),
		single("Lookup", redkitLookup(0), side{"recipe", 1.5, recipeLookup}),
	}
}

// A board is one way to keep a leaderboard.
type board struct {
	incr  func(ctx context.Context, member string, by float64) error
	score func(ctx context.Context, member string) (float64, error)
	top   func(ctx context.Context) (leaders int, err error)
}

type openBoard func(rdb redis.UniversalClient, ns keys.Space, name string) (board, error)

func redkitBoard(rdb redis.UniversalClient, ns keys.Space, name string) (board, error) {
	b, err := leaderboard.New(rdb, name, &leaderboard.Options{Namespace: ns})
	return board{
		incr: func(ctx context.Context, member string, by float64) error {
			_, err := b.Incr(ctx, member, by)
			return err
		},
		score: func(ctx context.Context, member string) (float64, error) {
			entry, err := b.Get(ctx, member)
			return entry.Score, err
		},
		top: func(ctx context.Context) (int, error) {
			leaders, err := b.Top(ctx, topSize)
			return len(leaders), err
		},
	}, err
}

func recipeBoard(rdb redis.UniversalClient, ns keys.Space, name string) (board, error) {
	key := ns.Key(name)
	return board{
		incr: func(ctx context.Context, member string, by float64) error {
			return rdb.ZIncrBy(ctx, key, by, member).Err()
		},
		score: func(ctx context.Context, member string) (float64, error) {
			return rdb.ZScore(ctx, key, member).Result()
		},
		top: func(ctx context.Context) (int, error) {
			leaders, err := rdb.ZRevRangeWithScores(ctx, key, 0, topSize-1).Result()
			return len(leaders), err
		},
	}, nil
}

// boards share out the names. Each member keeps to one board, so that the
// boards of the faster side do not grow larger than the other's.
type boards []board

func openBoards(open openBoard, rdb redis.UniversalClient, ns keys.Space, count int) (boards, error) {
	all := make(boards, count)
	for i := range all {
		var err error
		if all[i], err = open(rdb, ns, "board-"+strconv.Itoa(i)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (all boards) of(member string) board { return all[numberOf(member)%len(all)] }

// fill starts each member's score at its number.
func (all boards) fill(ctx context.Context) error {
	return forNames(func(i int, member string) error { return all.of(member).incr(ctx, member, float64(i)) })
}

// gained returns what a member has scored since fill.
func (all boards) gained(ctx context.Context, member string) (int, error) {
	score, err := all.of(member).score(ctx, member)
	return int(score) - numberOf(member), err
}

func (all boards) readTop(ctx context.Context, member string) error {
	leaders, err := all.of(member).top(ctx)
	return errors.Join(err, expect("leaders", leaders, topSize))
}

// ranking reads the top of a member's board.
func ranking(open openBoard) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		all, err := openBoards(open, rdb, ns, boardCount)
		return work{fill: all.fill, do: all.readTop}, err
	}
}

// scoring gives a member a point, and then reads the top of its board.
func scoring(open openBoard) starter {
	return func(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		all, err := openBoards(open, rdb, ns, boardCount)
		return work{
			fill: all.fill,
			do: func(ctx context.Context, member string) error {
				if err := all.of(member).incr(ctx, member, 1); err != nil {
					return err
				}
				return all.readTop(ctx, member)
			},
			verify: addsUp(all.gained),
		}, err
	}
}
