package e2e_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

const (
	jobs    = 100_000
	tenants = 1_000
	workers = 3

	prefix = "queue:{" + queueName + "}:"
)

func TestEveryJobEndsDoneThoughWorkersAreKilled(t *testing.T) {
	t.Parallel()
	runs, kills := workOff(t, time.Second, func(random *rand.Rand) int { return 1 + random.IntN(jobs/10) })
	t.Logf("%d kills; jobs by their number of runs: %v", kills, runs)
	assert.Zero(t, runs[0], "jobs that never ran")
	assert.GreaterOrEqual(t, kills, 5)
	assert.Less(t, runs[1], jobs, "no kill caught a running job")
}

func TestEveryJobRunsOnceWithoutFaults(t *testing.T) {
	t.Parallel()
	runs, _ := workOff(t, 20*time.Second, func(*rand.Rand) int { return 0 })
	assert.Equal(t, map[int]int{1: jobs}, runs)
}

// workOff fills a queue, and keeps worker processes on it until it is empty. Each
// is killed and replaced after life jobs, or never for 0. workOff checks that all
// jobs end as done and leave nothing behind, and returns how many ran how often.
func workOff(t *testing.T, lease time.Duration, life func(*rand.Rand) int) (jobsByRuns map[int]int, kills int) {
	t.Helper()
	server := testenv.NewServer(t)
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr})
	t.Cleanup(func() { _ = rdb.Close() })
	fill(t, rdb)

	var (
		runs   = make([]atomic.Int32, jobs)
		killed atomic.Int32
		group  sync.WaitGroup
	)
	ctx, stop := context.WithCancel(t.Context())
	for seed := range uint64(workers) {
		group.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 1)); ctx.Err() == nil; killed.Add(1) {
				wasKilled, err := runWorker(ctx, server.Addr, lease, life(random), func(job int) { runs[job].Add(1) })
				if !assert.NoError(t, err) || !wasKilled {
					return
				}
			}
		})
	}
	assert.Eventually(t, func() bool {
		stored, err := rdb.HLen(ctx, prefix+"jobs").Result()
		return err == nil && stored == 0
	}, time.Minute, 20*time.Millisecond, "jobs are left")
	stop()
	group.Wait()

	state, err := rdb.HGetAll(t.Context(), prefix+"state").Result()
	require.NoError(t, err)
	assert.Equal(t, strconv.Itoa(jobs), state["done"], "state: %v", state)
	for _, counter := range []string{"ready", "scheduled", "running", "failed"} {
		assert.Contains(t, []string{"", "0"}, state[counter], counter)
	}
	assertOnlyStateIsLeft(t, rdb)

	jobsByRuns = map[int]int{}
	for job := range runs {
		jobsByRuns[int(runs[job].Load())]++
	}
	return jobsByRuns, int(killed.Load())
}

func fill(t *testing.T, rdb *redis.Client) {
	t.Helper()
	q, err := queue.New(rdb, queueName, nil)
	require.NoError(t, err)
	drafts := make([]queue.Draft[int], jobs)
	for i := range drafts {
		drafts[i] = queue.Draft[int]{Args: i, Options: []queue.EnqueueOption{queue.ForTenant(fmt.Sprint("tenant-", i%tenants))}}
	}
	_, err = numbered.EnqueueAll(t.Context(), q, drafts)
	require.NoError(t, err)
}

// assertOnlyStateIsLeft drains while it waits, as it takes a live worker to clear
// up after one that was killed at the very end.
func assertOnlyStateIsLeft(t *testing.T, rdb *redis.Client) {
	t.Helper()
	q, err := queue.New(rdb, queueName, nil)
	require.NoError(t, err)
	w, err := queue.NewWorker(q, nil)
	require.NoError(t, err)
	numbered.Handle(w, func(_ context.Context, job *queue.Job[int]) error {
		t.Errorf("job %d was left over", job.Args)
		return nil
	})
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := w.Drain(t.Context())
		assert.NoError(c, err)
		assert.Equal(c, []string{prefix + "state"}, slices.DeleteFunc(rdb.Keys(t.Context(), "*").Val(), isHistory))
	}, 10*time.Second, 20*time.Millisecond)
}

func isHistory(key string) bool { return strings.Contains(key, ":minute:") }
