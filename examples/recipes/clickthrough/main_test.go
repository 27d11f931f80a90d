package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
)

func Example() {
	main()
	// Output:
	// 0.272 for 300 in 1,000
	// 0.207 for 1 in 1
	// 0.000 for 0 in 10
}

func TestRepeatedAndEarlyEventsCountOnce(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		ctx, r := t.Context(), recommender{rdb, env.Namespace}
		for _, segment := range testenv.OddIDs {
			require.NoError(t, r.clicked(ctx, segment, "1", segment)) // before its impression
			require.NoError(t, r.shown(ctx, segment, "1", segment, "other"))
			require.NoError(t, r.clicked(ctx, segment, "1", segment))
		}
		proxy.DropNextReply()
		require.NoError(t, r.shown(ctx, "a", "2", "a"))
		proxy.DropNextReply()
		require.NoError(t, r.clicked(ctx, "A", "2", "A"))

		for _, segment := range testenv.OddIDs {
			want, changed := map[string]float64{"a": 0.0945, "A": 0.3424}[segment] // 1 in 2, and 2 in 2
			if !changed {
				want = 0.2065 // 1 in 1
			}
			best, err := r.top(ctx, segment, 10)
			require.NoError(t, err)
			require.Len(t, best, 2)
			assert.Equal(t, segment, best[0].Member)
			assert.InDelta(t, want, best[0].Score, 0.0001)
			assert.Zero(t, best[1].Score)
		}
		assert.Positive(t, rdb.TTL(ctx, env.Namespace.Tagged("a").Key("view", "1")).Val())
		assert.ErrorContains(t, r.shown(ctx, "a", "", "a"), "view id")
	})
}
