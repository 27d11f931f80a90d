package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/keys/cache"
	"github.com/redkit/redkit/throttle"
)

// besideRecipe returns the rows of a job whose only peer is plain go-redis code.
// The targets are for 64 callers, for 64 beside AutoPipeline, and for one.
func besideRecipe(name string, redkit, recipe starter, busy, pipelined, alone float64) []row {
	own := side{name: "redkit", start: redkit}
	return []row{
		{name: name, callers: 64, sides: []side{own, {"recipe", busy, recipe}, {"recipe, auto", pipelined, auto(recipe)}}},
		{name: name, callers: 1, sides: []side{own, {"recipe", alone, recipe}}},
	}
}

func cacheRows() []row { return besideRecipe("Cache.Get, hit", redkitCache, recipeCache, 3, 1.2, 0) }

// A front page checks a rate limit, finds its route, and reads the visitor's
// profile, the headlines, the top ten and a wall.
func frontPageRows() []row {
	return besideRecipe("Front page",
		inTurn(redkitAllow(throttle.FixedWindow(burst, period)), redkitLookup(0), redkitCache, redkitHeadlines(0), ranking(redkitBoard, 1), reading(redkitChat, 0)),
		inTurn(recipeAllow, recipeLookup, recipeCache, recipeHeadlines, ranking(recipeBoard, 1), reading(recipeChat, 0)), 1, 1, 1.3)
}

// inTurn makes one work of several, which run one after another.
func inTurn(parts ...starter) starter {
	return func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		works := make([]work, len(parts))
		for i, start := range parts {
			var err error
			if works[i], err = start(ctx, rdb, ns); err != nil {
				return work{}, err
			}
		}
		return work{
			fill: func(ctx context.Context) (err error) {
				for _, w := range works {
					err = errors.Join(err, w.prepare(ctx))
				}
				return err
			},
			do: func(ctx context.Context, key string) (err error) {
				for _, w := range works {
					err = errors.Join(err, w.do(ctx, key))
				}
				return err
			},
			verify: func(ctx context.Context, calls int) (err error) {
				for _, w := range works {
					err = errors.Join(err, w.check(ctx, calls))
				}
				return err
			},
		}, nil
	}
}

type visitor struct{ Name, About string }

func (v visitor) is(name string, err error) error {
	if err == nil && v.Name != name {
		return fmt.Errorf("got the profile of %q, not %q", v.Name, name)
	}
	return err
}

func redkitCache(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	c, err := cache.New[visitor](rdb, "profiles", time.Hour, &cache.Options{Namespace: ns})
	if err != nil {
		return work{}, err
	}
	miss := func(context.Context, string) (visitor, error) { return visitor{}, errors.New("the cache missed") }
	return readWork(func(_ int, name string) error {
		return c.Set(ctx, name, visitor{name, storedText})
	}, func(ctx context.Context, name string) error {
		got, err := c.Get(ctx, name, miss)
		return got.is(name, err)
	})
}

func recipeCache(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	prefix := ns.Sub("profiles").Prefix()
	return readWork(func(_ int, name string) error {
		data, err := json.Marshal(visitor{name, storedText})
		return errors.Join(err, rdb.Set(ctx, prefix+name, data, time.Hour).Err())
	}, func(ctx context.Context, name string) error {
		var got visitor
		data, err := rdb.Get(ctx, prefix+name).Bytes()
		if err == nil {
			err = json.Unmarshal(data, &got)
		}
		return got.is(name, err)
	})
}

func recipeAllow(_ context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	prefix := ns.Sub("hits").Prefix()
	return work{
		do: func(ctx context.Context, key string) error {
			n, err := rdb.Incr(ctx, prefix+key).Result()
			if n == 1 {
				return rdb.Expire(ctx, prefix+key, period).Err()
			}
			return err
		},
		verify: addsUp(func(ctx context.Context, key string) (int, error) {
			n, err := rdb.IncrBy(ctx, prefix+key, 0).Result()
			return int(n), err
		}),
	}, nil
}
