package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/routing"
)

var errWrongRoute = errors.New("wrong route")

func routingRows() []row {
	fresh := side{name: "redkit", start: redkitLookup(0)}
	recipe := func(target float64) side { return side{"recipe", target, recipeLookup} }
	return append([]row{
		{name: "Lookup", callers: 64, sides: []side{fresh, recipe(8)}},
		{name: "Lookup", callers: 1, sides: []side{fresh, recipe(1.3)}},
		{name: "Lookup, MaxStale", callers: 64, sides: []side{
			{name: "redkit", start: warmed(redkitLookup(time.Minute))}, {"HGETALL, cached", 4, clientCached(hgetallLookup)},
		}},
	}, delayed("Lookup", fresh, recipe(0), 2)...)
}

func redkitLookup(maxStale time.Duration) starter {
	return func(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
		table, err := routing.New(rdb, "site", &routing.Options{Namespace: ns, MaxStale: maxStale})
		if err != nil {
			return work{}, err
		}
		return readWork(func(_ int, name string) error {
			return table.Set(ctx, "/"+name, routing.Route{Handler: name, Params: map[string]string{"data": storedText}})
		}, func(ctx context.Context, name string) error {
			got, err := table.Lookup(ctx, "/"+name)
			if err == nil && (got.Route.Handler != name || len(got.Route.Params) != 1) {
				return errWrongRoute
			}
			return err
		})
	}
}

func routeHash(ctx context.Context, rdb redis.UniversalClient, prefix string) func(int, string) error {
	return func(_ int, name string) error {
		return rdb.HSet(ctx, prefix+name, "handler", name, "data", storedText).Err()
	}
}

func recipeLookup(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	prefix := ns.Key("route") + ":/"
	return readWork(routeHash(ctx, rdb, prefix), func(ctx context.Context, name string) error {
		key := prefix + name
		found, err := rdb.Exists(ctx, key).Result()
		if err != nil {
			return err
		}
		got, err := rdb.HVals(ctx, key).Result()
		if err == nil && (found != 1 || len(got) != 2 || !slices.Contains(got, name)) {
			return errWrongRoute
		}
		return err
	})
}

func hgetallLookup(ctx context.Context, rdb redis.UniversalClient, ns keys.Space) (work, error) {
	prefix := ns.Key("route") + ":/"
	return readWork(routeHash(ctx, rdb, prefix), func(ctx context.Context, name string) error {
		got, err := rdb.HGetAll(ctx, prefix+name).Result()
		if err == nil && (got["handler"] != name || len(got) != 2) {
			return errWrongRoute
		}
		return err
	})
}
