package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/topstory"
)

const frontPage = 8

func topstoryRows() []row {
	fresh := side{name: "redkit", start: redkitHeadlines(0)}
	recipe := func(target float64) side { return side{"recipe", target, recipeHeadlines} }
	return append([]row{
		{name: "Headlines(8)", callers: 64, sides: []side{fresh, recipe(15), {"recipe, auto", 4, auto(recipeHeadlines)}}},
		{name: "Headlines(8)", callers: 1, sides: []side{fresh, recipe(1.3)}},
		{name: "Headlines(8), MaxStale", callers: 64, sides: []side{
			{name: "redkit", start: warmed(redkitHeadlines(time.Minute))}, {"recipe, cached", 10, clientCached(recipeHeadlines)},
		}},
	}, delayed("Headlines(8)", fresh, recipe(0), 2)...)
}

func redkitHeadlines(maxStale time.Duration) starter {
	return func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		feed, err := topstory.New(rdb, "news", &topstory.Options{Namespace: ns, MaxStale: maxStale})
		if err != nil {
			return work{}, err
		}
		return readWork(func(i int, name string) error {
			_, err := feed.Add(ctx, topstory.Draft{
				Headline: name, URL: "/" + name, Description: storedText, Date: time.Unix(int64(i), 0),
			})
			return err
		}, func(ctx context.Context, _ string) error {
			got, err := feed.Headlines(ctx, frontPage)
			if err == nil && (len(got) != frontPage || got[0].Headline != names[len(names)-1]) {
				return fmt.Errorf("wrong headlines: %v", got)
			}
			return err
		})
	}
}

func recipeHeadlines(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	headlines, urls, dates := ns.Key("headlines"), ns.Key("urls"), ns.Key("dates")
	return readWork(func(i int, name string) error {
		id := strconv.Itoa(i)
		return errors.Join(
			rdb.HSet(ctx, headlines, id, name).Err(),
			rdb.HSet(ctx, urls, id, "/"+name).Err(),
			rdb.HSet(ctx, ns.Key("descriptions"), id, storedText).Err(),
			rdb.ZAdd(ctx, dates, redis.Z{Score: float64(i), Member: id}).Err())
	}, func(ctx context.Context, _ string) error {
		ids, err := rdb.ZRangeArgs(ctx, redis.ZRangeArgs{Key: dates, Start: 0, Stop: frontPage - 1, Rev: true}).Result()
		if err != nil {
			return err
		}
		got, err := rdb.HMGet(ctx, headlines, ids...).Result()
		if err == nil && (len(got) != frontPage || got[0] != names[len(names)-1]) {
			return fmt.Errorf("wrong headlines: %v", got)
		}
		return errors.Join(err, rdb.HMGet(ctx, urls, ids...).Err())
	})
}
