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
	// kettle ships free: true
	// piano ships free: false
	// socks ships free: false
}

func TestAnOldRowNeverUndoesANewOne(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		ctx, x := t.Context(), newIndex(rdb, env.Namespace)
		want := make([]bool, len(testenv.OddIDs))
		for i, id := range testenv.OddIDs {
			newer, older := offer{id, 10, nil}, offer{id, 9, attributes}
			if want[i] = i%2 == 0; want[i] {
				newer.Attributes, older.Attributes = attributes, nil
			}
			require.NoError(t, x.apply(ctx, older))
			proxy.DropNextReply()
			require.NoError(t, x.apply(ctx, newer))
			require.NoError(t, x.apply(ctx, older))
		}
		for _, attribute := range attributes {
			got, err := x.have(ctx, attribute, testenv.OddIDs...)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	})
}

func TestReconcileRepairsTheSets(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, x := t.Context(), newIndex(env.Client, env.Namespace)
		require.NoError(t, x.reconcile(ctx, selectOffers))
		require.NoError(t, env.Client.Del(ctx, x.space.Key("with", "on-sale")).Err())
		require.NoError(t, x.reconcile(ctx, selectOffers))
		got, err := x.have(ctx, "on-sale", "kettle", "piano", "unheard-of")
		require.NoError(t, err)
		assert.Equal(t, []bool{false, true, false}, got)

		got, err = x.have(ctx, "on-sale")
		require.NoError(t, err)
		assert.Empty(t, got)
		_, err = x.have(ctx, "on-sail", "piano")
		assert.ErrorContains(t, err, "on-sail")
	})
}
