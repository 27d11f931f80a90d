// Site is The Potting Shed, a small community site that runs on all six of
// redkit's patterns. Each is wired up in the file of its name.
//
//	go run ./examples/site [-addr 127.0.0.1:8080] [-redis redis://127.0.0.1:6379]
//
// Without -redis it runs on an embedded miniredis, and forgets everything when
// it stops. On a real server it touches only the keys below "pottingshed:", and
// loads its sample content once.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "`address` to listen on")
	redisURL := flag.String("redis", "", "`URL` of a Redis server, such as redis://127.0.0.1:6379 (default: an embedded one)")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "site: unexpected argument %q\n", flag.Arg(0))
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *addr, *redisURL, os.Stdout)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(os.Stderr, "site:", err)
		os.Exit(1)
	}
}

// run serves the site until ctx ends.
func run(ctx context.Context, addr, redisURL string, out io.Writer) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w (choose another address with -addr)", err)
	}
	defer func() { _ = listener.Close() }()

	if redisURL == "" {
		mini, err := miniredis.Run()
		if err != nil {
			return err
		}
		defer mini.Close()
		mini.ClockTTL(true) // or nothing would ever expire
		redisURL = "redis://" + mini.Addr()
	}
	options, err := redis.ParseURL(redisURL)
	if err != nil {
		return fmt.Errorf("-redis takes a URL such as redis://127.0.0.1:6379: %w", err)
	}
	rdb := redis.NewClient(options)
	defer func() { _ = rdb.Close() }()

	origin := "http://" + listener.Addr().String() // a public site has its own name here
	s, err := newSite(rdb, origin)
	if err != nil {
		return err
	}
	// A plain go-redis call outlasts its context, but not its client.
	loaded := context.AfterFunc(ctx, func() { _ = rdb.Close() })
	err = s.loadSample(ctx, time.Now())
	if !loaded() {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("using Redis at %s: %w", options.Addr, err)
	}
	_, _ = fmt.Fprintf(out, "The Potting Shed is open at %s (Ctrl-C stops it)\n", origin)
	return s.serve(ctx, listener)
}

// serve runs the web server and the queue's worker until ctx ends or one fails.
func (s *site) serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		// Event streams never finish by themselves, so requests end with ctx.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		stop()
	}()
	workErr := s.worker.Run(ctx)

	// Shutdown would wait for connections that a browser opened and never used.
	grace, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return workErr
}
