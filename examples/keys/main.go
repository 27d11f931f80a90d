// Keys declares a shop's keys, finds a typo with an audit, and purges its cache.
package main

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/examples/demo"
	"github.com/redkit/redkit/keys"
)

func main() { demo.Run(run) }

func run(ctx context.Context, rdb redis.UniversalClient) error {
	shop := keys.New("redkit-example", "shop")
	title := keys.Layout{Template: "product:<id>:title", Type: keys.String}
	schema, err := keys.NewSchema(shop, title)
	if err != nil {
		return err
	}
	key, err := schema.Key(title, "tea:green")
	if err != nil {
		return err
	}
	fmt.Println("key:", key)

	typo := shop.Key("products", "7", "title")
	for _, key := range []string{key, typo, shop.Cache().Key("page", "/")} {
		if err := rdb.Set(ctx, key, "Green tea", time.Minute).Err(); err != nil {
			return err
		}
	}
	purged, err := shop.Cache().Purge(ctx, rdb, nil)
	if err != nil {
		return err
	}
	fmt.Println("cache keys purged:", purged)

	report, err := keys.Audit(ctx, rdb, shop, schema)
	if err != nil {
		return err
	}
	fmt.Println("titles:", report.Usage[0].Keys)
	fmt.Println("undeclared:", report.Unknown.Examples)
	return nil
}
