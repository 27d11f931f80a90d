package main

import (
	"context"
	"fmt"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

func Example() {
	server, _ := miniredis.Run()
	defer server.Close()
	if err := run(context.Background(), redis.NewClient(&redis.Options{Addr: server.Addr()})); err != nil {
		fmt.Println(err)
	}
	// Output:
	// key: redkit-example:shop:product:tea%3Agreen:title
	// cache keys purged: 1
	// titles: 1
	// undeclared: [redkit-example:shop:products:7:title]
}
