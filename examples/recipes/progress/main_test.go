package main

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/queue"
)

func Example() {
	main()
	// Output:
	// a miss: at 0s, loaded false
	// the job runs: at 12m0s, loaded true
	// ann rewinds: at 5m0s, loaded true
	// a late update: at 5m0s, loaded true
}

func TestTheNewestMarkWinsWhereverItIs(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		ctx, then := t.Context(), time.Now().Add(-time.Hour)
		jobs, err := queue.New(rdb, "loads", &queue.Options{Namespace: env.Namespace})
		require.NoError(t, err)
		tr := tracker{rdb, env.Namespace, jobs, func(_ context.Context, _, video string) (mark, error) {
			if video == "unwatched" {
				return mark{}, nil
			}
			return mark{time.Minute, then}, nil
		}}
		worker, err := queue.NewWorker(jobs, nil)
		require.NoError(t, err)
		load.Handle(worker, tr.fill)

		const user = "{\xff:"
		for video, at := range map[string]time.Time{"older": then.Add(-time.Millisecond), "newer": then.Add(time.Millisecond)} {
			proxy.DropNextReply()
			require.NoError(t, tr.update(ctx, user, video, mark{time.Second, at}))
		}
		want := map[string]time.Duration{"older": time.Minute, "newer": time.Second, "unwatched": 0}
		for range 3 {
			for video := range want {
				_, loaded, err := tr.position(ctx, user, video)
				require.NoError(t, err)
				assert.False(t, loaded)
			}
		}
		done, err := worker.Drain(ctx)
		require.NoError(t, err)
		assert.Equal(t, queue.Report{Done: len(want)}, done, "one job for each video")
		for video, position := range want {
			got, loaded, err := tr.position(ctx, user, video)
			require.NoError(t, err)
			assert.True(t, loaded, video)
			assert.Equal(t, position, got, video)
		}

		assert.ErrorContains(t, tr.update(ctx, user, "newer", mark{0, then.AddDate(1, 0, 0)}), "a time that has come")
		assert.Equal(t, keys.Slot(tr.key("ann", "1")), keys.Slot(tr.key("ann", "2")))
		assert.NotEqual(t, keys.Slot(tr.key("ann", "1")), keys.Slot(tr.key("bob", "1")))
	})
}
