package faults_test

import (
	"flag"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var soak = flag.Duration("soak", 0, "how long TestSoak runs, such as 10m")

// TestSoak runs the workload in rounds, with dropped replies and a reset in each.
// After a round it checks the data and deletes it, so whatever grows is a leak.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		t.Skip("needs -soak, such as -soak=10m")
	}
	s, proxy := proxied(t, &redis.UniversalOptions{})
	var heap, goroutines, stored []int
	for start := time.Now(); time.Since(start) < *soak || len(heap) < 8; s.write() {
		s.everyPattern("unknown outcomes", 1, isUnknown, proxy.DropNextReply)
		proxy.Cut()
		s.progress()
		s.everyPattern("acknowledged writes", 500, func(c call) bool { return c.err == nil }, nil)
		require.Empty(t, s.check())
		for _, p := range s.patterns {
			p.clear()
			p.calls = nil
			// The next round starts on a new item.
			p.serial.Store((p.serial.Load()/p.tries + 1) * p.tries)
		}
		for _, w := range s.watchers {
			await(t, "a watcher's view to empty", func() error { return w.caughtUp(t.Context()) })
		}
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		heap = append(heap, int(memory.HeapAlloc))
		goroutines = append(goroutines, runtime.NumGoroutine())
		stored = append(stored, info(t, s.nodes[0], "memory", "used_memory"))
	}
	flat(t, "heap bytes", heap, 1<<20)
	flat(t, "goroutines", goroutines, 20)
	flat(t, "Redis bytes", stored, 512<<10)
	s.pause()
	s.stop()
	s.noLeaks()
}

// flat compares the medians of the second and the last quarter of the samples.
// In the first, pools and bounded logs are still filling.
func flat(t *testing.T, what string, samples []int, slack int) {
	t.Helper()
	n := len(samples) / 4
	median := func(some []int) int { return slices.Sorted(slices.Values(some))[n/2] }
	early, late := median(samples[n:2*n]), median(samples[len(samples)-n:])
	t.Logf("%s: %d, then %d, over %d rounds", what, early, late, len(samples))
	assert.LessOrEqual(t, late, early+slack, what)
}
