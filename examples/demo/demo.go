// Package demo connects the example programs to Redis.
package demo

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

// Run is the body of an example's main. It parses the command line and calls
// run with a client of an embedded miniredis, or of the server that -redis
// names. Ctrl-C ends the context. An error is printed, and exits with status 1.
func Run(run func(ctx context.Context, rdb redis.UniversalClient) error) {
	url := flag.String("redis", "", "`URL` of a server, such as redis://localhost:6379 (default: an embedded miniredis)")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "unexpected argument %q; name a server with -redis URL\n", flag.Arg(0))
		os.Exit(2)
	}
	if err := connect(*url, run); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func connect(url string, run func(context.Context, redis.UniversalClient) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if url == "" {
		server, err := miniredis.Run()
		if err != nil {
			return err
		}
		defer server.Close()
		server.ClockTTL(true)
		url = "redis://" + server.Addr()
	}
	options, err := redis.ParseURL(url)
	if err != nil {
		return fmt.Errorf("-redis takes a URL such as redis://localhost:6379: %w", err)
	}
	rdb := redis.NewClient(options)
	defer func() { _ = rdb.Close() }()
	if err := rdb.Ping(ctx).Err(); err != nil {
		return fmt.Errorf("no answer from Redis at %s: %w", options.Addr, err)
	}
	return run(ctx, rdb)
}
