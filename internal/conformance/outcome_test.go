package conformance_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
)

func TestACommandRefusedAfterAWriteIsAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	env, ctx := testenv.Real(t), t.Context()
	env.Admin("acl", "setuser", "app", "on", ">secret", "allkeys", "+@all", "-@dangerous", "-persist")
	limited := env.Connect(&redis.Options{Username: "app", Password: "secret"})
	board := must(leaderboard.New(limited, "game", &leaderboard.Options{Periods: map[leaderboard.Period]time.Duration{leaderboard.Day: 0}}))

	_, err := board.Incr(ctx, "ann", 1)
	require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
	assert.ErrorContains(t, err, "PERSIST leaderboard:{game}:day:2026-01-05:scores")

	env.Admin("acl", "setuser", "app", "-@write")
	before := changes(t, env)
	_, err = board.Incr(ctx, "ann", 1)
	require.Error(t, err)
	assert.NotErrorIs(t, err, redkit.ErrOutcomeUnknown)
	assert.Equal(t, before, changes(t, env))
}

func TestEnqueueBesideADamagedKeyIsAnUnknownOutcome(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		q := must(queue.New(env.Client, "mail", &queue.Options{Namespace: env.Namespace}))
		damaged := env.Namespace.Sub("queue").Tagged("mail").Key("backlogs")
		require.NoError(t, env.Client.Set(t.Context(), damaged, "junk", 0).Err())
		_, err := queue.NewKind[int]("n").Enqueue(t.Context(), q, 1)
		require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
		assert.ErrorContains(t, err, damaged)
	})
}

// changes returns the server's count of the changes to its data.
func changes(t *testing.T, env *testenv.Env) int {
	return must(strconv.Atoi(env.Client.InfoMap(t.Context(), "persistence").Item("Persistence", "rdb_changes_since_last_save")))
}

// wrapper is a client of a user's own, which hides the type of the one inside.
type wrapper struct{ redis.UniversalClient }

func disguises(t *testing.T, rdb redis.UniversalClient) map[string]redis.UniversalClient {
	blocking, async := must(rdb.AutoPipeline()), must(rdb.AsyncAutoPipeline())
	t.Cleanup(func() { _ = errors.Join(blocking.Close(), async.Close()) })
	return map[string]redis.UniversalClient{"wrapper": &wrapper{rdb}, "auto": blocking, "async": async}
}

func TestAWrappedClusterClientIsNotTakenForOneServer(t *testing.T) {
	t.Parallel()
	cluster, ctx, space := testenv.NewCluster(t, 3), t.Context(), keys.New("app")
	for i := range 90 {
		require.NoError(t, cluster.Client.Set(ctx, space.Key(strconv.Itoa(i)), "x", 0).Err())
	}
	for name, rdb := range disguises(t, cluster.Client) {
		n, err := keys.Purge(ctx, rdb, space, nil)
		assert.ErrorIs(t, err, redkit.ErrInvalid, name)
		assert.Zero(t, n, name)
		_, err = keys.Audit(ctx, rdb, space)
		assert.ErrorIs(t, err, redkit.ErrInvalid, name)

		// WAIT must reach the master that has the job.
		q := must(queue.New(rdb, name, nil))
		master := must(cluster.Client.MasterForKey(ctx, "{"+name+"}"))
		require.NoError(t, master.ConfigResetStat(ctx).Err())
		_, err = queue.NewKind[int]("n").Enqueue(ctx, q, 1, queue.WaitForReplicas(1))
		assert.ErrorIs(t, err, redkit.ErrOutcomeUnknown, name)
		assert.ErrorContains(t, err, "0 of 1 replicas", name)
		assert.Contains(t, master.Info(ctx, "commandstats").Val(), "cmdstat_wait:", name)
		assert.Equal(t, 1, must(q.Stats(ctx)).Ready, name)
	}
}

func TestAWrappedClientOfOneServerWorks(t *testing.T) {
	t.Parallel()
	env, ctx := testenv.Real(t), context.Background()
	for name, rdb := range disguises(t, env.Client) {
		board := must(leaderboard.New(rdb, "game", &leaderboard.Options{Namespace: env.Namespace}))
		assert.Equal(t, 2.0, must(board.Incr(ctx, "ann", 2)), name)
		assert.Equal(t, 1, must(board.Count(ctx)), name)
		assert.Positive(t, must(keys.Purge(ctx, rdb, env.Namespace, nil)), name)
		assert.Empty(t, env.Keys(), name)
	}
}
