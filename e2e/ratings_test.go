package e2e_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/leaderboard"
)

func TestRatingsAreExactAfterAMillionChanges(t *testing.T) {
	t.Parallel()
	const voters, changes, least, most = 500, 2000, 1e9, 1e9 + 1e4
	r, err := leaderboard.NewRatings(testenv.Real(t).Client, "r", &leaderboard.RatingsOptions{Min: least, Max: most, Step: 0.01})
	require.NoError(t, err)

	// Large values that lie close together, kept here as their distance below Max.
	below := make([]float64, voters)
	var wg sync.WaitGroup
	for v := range voters {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(v)))
			for range changes {
				below[v] = float64(random.IntN(10)) / 100
				if !assert.NoError(t, r.Rate(t.Context(), "item", strconv.Itoa(v), most-below[v])) {
					return
				}
			}
		})
	}
	wg.Wait()
	var mean, variance float64
	for _, d := range below {
		mean += d / voters
	}
	for _, d := range below {
		variance += (d - mean) * (d - mean) / voters
	}
	got, err := r.Get(t.Context(), "item")
	require.NoError(t, err)
	assert.Equal(t, voters, got.Count)
	assert.InDelta(t, most-mean, got.Mean, 1e-9)
	assert.InEpsilon(t, math.Sqrt(variance), got.StdDev, 1e-12)

	for v := range voters {
		require.NoError(t, r.Rate(t.Context(), "item", strconv.Itoa(v), most-0.07))
	}
	got, err = r.Get(t.Context(), "item")
	require.NoError(t, err)
	assert.Equal(t, leaderboard.Summary{Item: "item", Count: voters, Mean: most - 0.07}, got)
}
