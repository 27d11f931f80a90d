package redkittest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/redkittest"
	"github.com/redkit/redkit/throttle"
)

func allow(t *testing.T, rdb *redis.Client) throttle.Result {
	t.Helper()
	l, err := throttle.New(rdb, "l", throttle.FixedWindow(1, time.Hour), nil)
	require.NoError(t, err)
	r, err := l.Allow(t.Context(), "k")
	require.NoError(t, err)
	return r
}

func TestAdvanceMovesTimeAndTTLsTogether(t *testing.T) {
	env := redkittest.New(t)
	assert.Equal(t, time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC), env.Now())
	require.NoError(t, env.Client.Set(t.Context(), "own", "v", time.Hour).Err())
	assert.True(t, allow(t, env.Client).Allowed)
	env.Advance(time.Hour - time.Microsecond)
	assert.Equal(t, time.Microsecond, allow(t, env.Client).RetryAfter)
	assert.True(t, env.Server.Exists("own"))
	env.Advance(time.Microsecond)
	assert.True(t, allow(t, env.Client).Allowed)
	assert.False(t, env.Server.Exists("own"))
}

func TestNowIsWhatScriptsSee(t *testing.T) {
	for _, start := range []time.Time{time.Unix(0, 0), time.Date(2199, time.March, 1, 2, 3, 4, 56789, time.FixedZone("", 3600))} {
		env := redkittest.New(t, redkittest.StartAt(start))
		assert.Equal(t, start.UTC().Truncate(time.Microsecond), env.Now())
		assert.Equal(t, env.Now(), allow(t, env.Client).At)
	}
}

// A recorder keeps a test's failure in place of failing it.
type recorder struct {
	testing.TB
	failure string
}

func (r *recorder) Errorf(format string, a ...any) { r.failure = fmt.Sprintf(format, a...) }
func (r *recorder) Fatalf(format string, a ...any) { r.Errorf(format, a...) }

func TestImpossibleTimesFailTheTest(t *testing.T) {
	r := &recorder{TB: t}
	redkittest.New(r, redkittest.StartAt(time.Time{}))
	assert.Contains(t, r.failure, "StartAt: the year is 1;")
	redkittest.New(r).Advance(-time.Second)
	assert.Contains(t, r.failure, "only moves forward")
}

func TestLoseNextReplyHitsOneWriteAndNoRead(t *testing.T) {
	env := redkittest.New(t)
	board, err := leaderboard.New(env.Client, "b", nil)
	require.NoError(t, err)
	env.LoseNextReply()
	_, err = board.Top(t.Context(), 1)
	require.NoError(t, err)
	require.NoError(t, env.Client.Set(t.Context(), "own", "v", 0).Err())
	_, err = board.Incr(t.Context(), "ann", 1)
	require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
	score, err := board.Incr(t.Context(), "ann", 1)
	require.NoError(t, err)
	assert.Equal(t, 2.0, score)
}

func TestPlainMiniredisWorksToo(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		rdb := redis.NewClient(&redis.Options{Addr: miniredis.RunT(t).Addr(), Protocol: protocol})
		assert.True(t, allow(t, rdb).Allowed)
		assert.False(t, allow(t, rdb).Allowed)
		require.NoError(t, rdb.Close())
	}
}
