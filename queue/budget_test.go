package queue_test

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

// spread adds n jobs, to each of so many tenants in turn.
func (f fixture) spread(n, tenants int) []queue.Enqueued {
	f.t.Helper()
	drafts := make([]queue.Draft[string], n)
	for i := range drafts {
		drafts[i].Options = []queue.EnqueueOption{queue.ForTenant(strconv.Itoa(i % tenants))}
	}
	added, err := note.EnqueueAll(f.t.Context(), f.q, drafts)
	require.NoError(f.t, err)
	return added
}

// atOnce makes n calls together, and returns how many scripts they took.
func (f fixture) atOnce(n int, call func(i int) error) int {
	before := f.Scripts()
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { assert.NoError(f.t, call(i)) })
	}
	group.Wait()
	return f.Scripts() - before
}

func TestTenantsLeaveALongLineAFewAtATime(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t), queue.Options{})
	added := f.spread(6000, 6000)
	scripts := f.atOnce(500, func(i int) error { return f.q.Cancel(t.Context(), added[i].ID) })
	assert.GreaterOrEqual(t, scripts, 500/25)
	assert.Equal(t, queue.Counts{Ready: 5500}, f.stats().Counts)
}

func TestOldestReadyPassesManyCancelledJobsInSteps(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t), queue.Options{})
	const tenants = 40
	cancelled := f.spread(50*tenants, tenants)
	f.Advance(time.Hour)
	f.add("oldest", queue.ForTenant(strconv.Itoa(tenants-1)))
	f.Advance(time.Minute)
	f.spread(tenants, tenants)
	f.atOnce(len(cancelled), func(i int) error { return f.q.Cancel(t.Context(), cancelled[i].ID) })

	before := f.Scripts()
	age, err := f.q.OldestReady(t.Context())
	require.NoError(t, err)
	assert.Equal(t, time.Minute, age)
	assert.Greater(t, f.Scripts()-before, 1)
}

func TestLargeDeadJobsAreDeletedInSteps(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t), queue.Options{KeepDead: time.Hour})
	large := queue.NewKind[[]byte]("large")
	w := f.worker(queue.WorkerOptions{}, nil)
	large.Handle(w, func(context.Context, *queue.Job[[]byte]) error { return queue.Permanent(assert.AnError) })
	bury := func() {
		for range 24 {
			_, err := large.Enqueue(t.Context(), f.q, make([]byte, 1<<20))
			require.NoError(t, err)
		}
		require.Equal(t, 24, f.drain(w).Dead)
	}

	bury()
	before := f.Scripts()
	deleted, err := f.q.DeleteDead(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 24, deleted)
	assert.Greater(t, f.Scripts()-before, 1)

	bury()
	f.Advance(2 * time.Hour)
	f.drain(w)
	f.requireEmpty()
}
