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
	// querying the database for 7
	// Lobby
	// Lobby
	// querying the database for 7
	// Garden
	// Garden
}
