package queue_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
)

func TestADeadWorkersJobsRunAgainInOrder(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("a")
		f.add("b")
		f.add("c")
		f.crash(2)
		assert.Equal(t, "a b c", f.work())
		f.requireEmpty()
	})
}

func TestAJobThatKillsWorkersDiesAlone(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("poison")
		f.add("bystander")
		f.crash(2)
		f.crash(2)
		for range 3 {
			f.started()
			f.crash(1)
			require.Equal(t, "poison", f.started())
		}
		report := f.drain(f.worker(queue.WorkerOptions{}, nil))
		assert.Equal(t, "bystander", f.started())
		require.Equal(t, 1, report.Dead)
		assert.ErrorContains(t, report.Errors[0], "lease 5 times")
	})
}

func TestAWorkerRunsOneSuspectAtATime(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("a")
		f.add("b")
		f.crash(2)
		f.crash(2)
		f.add("fresh")
		w := f.worker(queue.WorkerOptions{Concurrency: 5}, nil)
		assert.Equal(t, 2, f.drain(w).Done)
		f.started()
		f.Advance(time.Second)
		f.drain(w)
		assert.Equal(t, "b", f.started())
		f.requireEmpty()
	})
}

func TestALostLeaseCancelsTheHandlerAndRefusesItsResult(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("x")
		client, proxy := f.Proxied()
		entered, cause, release := make(chan bool, 1), make(chan error, 1), make(chan bool)
		w := f.on(client, queue.Options{}).worker(queue.WorkerOptions{Lease: 200 * time.Millisecond}, func(ctx context.Context, _ *job) error {
			entered <- true
			<-ctx.Done()
			cause <- context.Cause(ctx)
			<-release
			return nil
		})
		stop := f.run(w)
		receive(t, entered)
		proxy.Silence()
		require.ErrorContains(t, receive(t, cause), "lease")

		f.Advance(time.Second)
		assert.Equal(t, 1, f.drain(f.worker(queue.WorkerOptions{}, func(context.Context, *job) error { return errBusy })).Retried)
		proxy.Resume()
		close(release)
		require.NoError(t, stop())
		f.Advance(time.Minute)
		assert.Equal(t, "x", f.work(), "the late success did not end the job")
		f.requireEmpty()
	})
}

func TestTheLeaseIsRenewedWhileAHandlerRuns(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("long")
		g := newGate()
		stop := f.run(f.worker(queue.WorkerOptions{Lease: 900 * time.Millisecond}, g.hold))
		receive(t, g.entered)
		f.Advance(time.Hour)
		before := f.Scripts()
		require.Eventually(t, func() bool { return f.Scripts() >= before+2 }, 30*time.Second, 5*time.Millisecond)
		assert.Empty(t, f.work())
		g.results <- nil
		require.NoError(t, stop())
		f.requireEmpty()
	})
}

func TestLostRepliesCostNoLeaseAndNoSecondRun(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.add("a")
		f.add("b")
		w := f.worker(queue.WorkerOptions{}, func(context.Context, *job) error {
			f.LoseNextReply()
			return nil
		})
		f.LoseNextReply()
		assert.Equal(t, queue.Report{Done: 2}, f.drain(w))
		assert.Equal(t, "a b", f.started())
		f.requireEmpty()
	})
}

func TestAWorkerOutlivesARestartAndAScriptFlush(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t, "--appendonly", "yes", "--appendfsync", "always"), queue.Options{})
	g := newGate()
	stop := f.run(f.worker(queue.WorkerOptions{}, g.hold))
	f.add("before")
	f.add("after")
	receive(t, g.entered)
	f.Server.Kill()
	g.results <- nil
	require.NoError(t, f.Server.Start())
	assert.Equal(t, "after", receive(t, g.entered).Args)
	require.NoError(t, f.Client.ScriptFlush(t.Context()).Err())
	g.results <- nil
	require.NoError(t, stop())
	assert.Equal(t, "before after", f.started())
	f.requireEmpty()
}

func TestAFullServerRefusesJobsAndStillDrains(t *testing.T) {
	t.Parallel()
	f := open(t, testenv.Real(t), queue.Options{})
	f.add("a", queue.Unique("a"))
	f.add("b", queue.After(time.Second))
	require.NoError(t, f.Client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	_, err := note.Enqueue(t.Context(), f.q, "c")
	require.ErrorContains(t, err, "OOM")
	assert.Equal(t, 1, f.drain(f.worker(queue.WorkerOptions{}, func(context.Context, *job) error { return errBusy })).Retried)
	f.Advance(time.Minute)
	assert.Len(t, f.work(), len("a b"))
	f.requireEmpty()
}

func TestAnIdleWorkerStopsWhenRedisHangs(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		client, proxy := f.Proxied()
		proxy.Silence()
		w := f.on(client, queue.Options{}).worker(queue.WorkerOptions{}, nil)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		require.NoError(t, w.Run(ctx))
	})
}
