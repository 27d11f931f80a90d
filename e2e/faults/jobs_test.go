package faults_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/queue"
)

var (
	chore = queue.NewKind[string]("chore")
	quiet = slog.New(slog.DiscardHandler)
)

// jobs is a queue, and what its handlers have finished.
type jobs struct {
	*queue.Queue
	t    *testing.T
	gate sync.RWMutex // held to make a backlog

	mu       sync.Mutex
	finished map[string]string // items, by job id
	cleared  int
}

func newJobs(t *testing.T, rdb redis.UniversalClient) *jobs {
	q, err := queue.New(rdb, name, &queue.Options{Namespace: namespace})
	require.NoError(t, err)
	return &jobs{Queue: q, t: t, finished: map[string]string{}}
}

// pattern counts an item once for each job id, since one job may run again.
func (j *jobs) pattern() *pattern {
	return &pattern{
		name: "queue", schema: j.Schema(), tries: 1, limit: 1,
		write: func(ctx context.Context, item string) error {
			_, err := chore.Enqueue(ctx, j.Queue, item, queue.ForTenant(item[:1]))
			return err
		},
		stored: func() map[string]int {
			j.mu.Lock()
			defer j.mu.Unlock()
			return countBy(slices.Collect(maps.Values(j.finished)), func(item string) string { return item })
		},
		clear: func() {
			j.mu.Lock()
			defer j.mu.Unlock()
			j.cleared, j.finished = j.cleared+len(j.finished), map[string]string{}
		},
	}
}

func (j *jobs) worker() *queue.Worker {
	w, err := queue.NewWorker(j.Queue, &queue.WorkerOptions{
		Lease: 3 * time.Second, Logger: quiet, Backoff: func(int) time.Duration { return 10 * time.Millisecond },
	})
	require.NoError(j.t, err)
	chore.Handle(w, func(_ context.Context, job *queue.Job[string]) error {
		j.gate.RLock()
		defer j.gate.RUnlock()
		if job.Attempt == 1 && strings.HasSuffix(job.Args, "7") {
			return errors.New("one job in ten needs a second attempt")
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		j.finished[job.ID] = job.Args
		return nil
	})
	return w
}

func (j *jobs) total() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.cleared + len(j.finished)
}

// drained waits until no job is ready, scheduled, running or dead.
func (j *jobs) drained() (stats queue.Stats) {
	j.t.Helper()
	await(j.t, "every job to end", func() (err error) {
		stats, err = j.Stats(j.t.Context())
		return errors.Join(err, expect(stats.Counts == queue.Counts{}, "the queue has %+v", stats.Counts))
	})
	return stats
}
