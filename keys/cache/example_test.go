package cache_test

import (
	"context"
	"fmt"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys/cache"
)

func ExampleCache() {
	server, _ := miniredis.Run()
	defer server.Close()
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	ctx := context.Background()

	titles, _ := cache.New[string](rdb, "titles", time.Hour, nil)
	load := func(_ context.Context, id string) (string, error) { return "Wall " + id, nil }
	_ = titles.Set(ctx, "7", "Lobby")
	fmt.Println(titles.Get(ctx, "7", load))
	_ = titles.Invalidate(ctx, "7")
	fmt.Println(titles.Get(ctx, "7", load))
	fmt.Println(titles.GetMany(ctx, []string{"7", "8", "9"}, func(_ context.Context, ids []string) (map[string]string, error) {
		fmt.Println("loading", ids)
		return map[string]string{"8": "Garden"}, nil
	}))
	// Output:
	// Lobby <nil>
	// Wall 7 <nil>
	// loading [8 9]
	// map[7:Wall 7 8:Garden] <nil>
}
