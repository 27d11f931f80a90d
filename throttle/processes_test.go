package throttle_test

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/throttle"
)

const (
	raceLimit = 500
	year      = 365 * 24 * time.Hour
)

// racePolicies regain nothing while the test runs.
var racePolicies = map[string]throttle.Policy{
	"fixed":   throttle.FixedWindow(raceLimit, year),
	"sliding": throttle.SlidingWindow(raceLimit, year),
	"bucket":  throttle.TokenBucket(raceLimit, year, raceLimit),
	"ever":    throttle.Ever(raceLimit),
	"all":     throttle.All(throttle.SlidingWindow(raceLimit, year), throttle.TokenBucket(1, time.Hour, 2*raceLimit)),
}

func TestEightProcessesGetExactlyTheLimit(t *testing.T) {
	if addr := os.Getenv("REDKIT_RACE_ON"); addr != "" {
		race(t, addr)
		return
	}
	t.Parallel()
	server := testenv.NewServer(t)
	var starts []io.Closer
	var outputs []*bufio.Scanner
	for range 8 {
		racer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		racer.Env = append(os.Environ(), "REDKIT_RACE_ON="+server.Addr)
		start, err := racer.StdinPipe()
		require.NoError(t, err)
		output, err := racer.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, racer.Start())
		t.Cleanup(func() { _ = racer.Wait() })
		lines := bufio.NewScanner(output)
		require.True(t, lines.Scan(), "the racer says that it is ready")
		starts, outputs = append(starts, start), append(outputs, lines)
	}
	for _, start := range starts {
		require.NoError(t, start.Close())
	}
	allowed := map[string]int{}
	for _, lines := range outputs {
		for lines.Scan() {
			var name string
			var n int
			if _, err := fmt.Sscanf(lines.Text(), "allowed %s %d", &name, &n); err == nil {
				allowed[name] += n
			} else {
				require.False(t, strings.Contains(lines.Text(), "FAIL"), lines.Text())
			}
		}
	}
	for name := range racePolicies {
		assert.Equal(t, raceLimit, allowed[name], name)
	}
}

// race is one process's part. It starts when its standard input closes.
func race(t *testing.T, addr string) {
	rdb := redis.NewClient(&redis.Options{Addr: addr})
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	for _, name := range slices.Sorted(maps.Keys(racePolicies)) {
		l, err := throttle.New(rdb, name, racePolicies[name], nil)
		require.NoError(t, err)
		var allowed atomic.Int64
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				for range 25 {
					if r, err := l.Allow(t.Context(), "k"); assert.NoError(t, err) && r.Allowed {
						allowed.Add(1)
					}
				}
			})
		}
		group.Wait()
		fmt.Println("allowed", name, allowed.Load())
	}
}
