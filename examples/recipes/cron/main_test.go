package main

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

func Example() {
	main()
	// Output:
	// tick 1 ran on 1 of 4 machines
	// tick 2 ran on 1 of 4 machines
	// tick 3 ran on 1 of 4 machines
}

func TestEachTickRunsOnceAndNeverBesideAnother(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		started, finish := make(chan time.Time, 16), make(chan struct{})
		machine := func() {
			worker, err := newCron(env.Connect(&redis.Options{}), env.Namespace, queue.Every(time.Second), func(ctx context.Context, tick time.Time) error {
				started <- tick
				select {
				case <-finish:
				case <-ctx.Done():
				}
				return nil
			})
			if assert.NoError(t, err) {
				ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
				defer cancel()
				_, err = worker.Drain(ctx)
				assert.NoError(t, err)
			}
		}
		machine() // ticks count from here
		for range 3 {
			env.Advance(time.Second)
			var machines sync.WaitGroup
			idle := make(chan struct{}, 4)
			for range cap(idle) {
				machines.Go(func() { machine(); idle <- struct{}{} })
			}
			assert.WithinDuration(t, env.Now().Truncate(time.Second), <-started, 0)
			for range cap(idle) - 1 {
				<-idle
			}
			env.Advance(time.Second)
			machine() // the next tick comes while the job runs
			finish <- struct{}{}
			machines.Wait()
			machine() // and a machine that starts late finds nothing to do
			require.Empty(t, started)
		}
	})
}
