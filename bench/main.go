// Command bench times redkit beside its peers, on a Redis that it starts.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/redkit/redkit/internal/testenv"
)

var (
	only    = flag.String("run", "", "run only the rows whose name matches this `regexp`")
	span    = flag.Duration("time", time.Second, "the length of one round")
	rounds  = flag.Int("rounds", 5, "rounds for each side; the median counts")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this `file`")
)

// A benchmark is a row or a figure. It measures itself and prints the result.
type benchmark interface {
	fmt.Stringer
	run(ctx context.Context, addr string) error
}

func benchmarks() []benchmark {
	var all []benchmark
	for _, r := range slices.Concat(throttleRows(), leaderboardRows(), topstoryRows(), routingRows(), chatwallRows(), queueRows()) {
		all = append(all, r)
	}
	for _, f := range slices.Concat(queueFigures(), chatwallFigures()) {
		all = append(all, f)
	}
	return append(all, crowdedQueue{})
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	match, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	rows := slices.DeleteFunc(benchmarks(), func(b benchmark) bool { return !match.MatchString(b.String()) })
	if len(rows) == 0 || *rounds < 1 {
		return fmt.Errorf("nothing to run with -run %q and -rounds %d", *only, *rounds)
	}
	dir, err := os.MkdirTemp("", "redkit-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	server, err := testenv.StartServer(dir)
	if err != nil {
		return err
	}
	defer server.Kill()

	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	for _, r := range rows {
		if err := r.run(ctx, server.Addr); err != nil {
			return fmt.Errorf("%s: %w", r, err)
		}
	}
	return nil
}
