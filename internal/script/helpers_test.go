package script_test

import (
	"context"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
)

const prefix = "test:{x}:"

// link gives a test's script all of the shared modules.
func link(body string) string {
	return script.Link(`local prefix, read, write, variadic, fail = import 'redis'
local clock, int = import 'clock'
local batch, callCount, column, options, spend, wake = import 'batch'
local pack, split = import 'packed'
local recall, remember = import 'idempotency'
` + body)
}

var (
	incr = script.Write("test: Incr", link(`return batch(function(name)
  return write('INCR', prefix .. name)
end)`), (*script.Reply).Int)

	get = script.Read("test: Get", link(`return batch(function(name)
  return read('GET', prefix .. name) or 0
end)`), (*script.Reply).Int)

	counter = script.Raw("n")
)

// stored reads a counter without the runner.
func stored(t *testing.T, rdb redis.Cmdable, name string) int {
	t.Helper()
	n, err := rdb.IncrBy(t.Context(), prefix+name, 0).Result()
	require.NoError(t, err)
	return int(n)
}

// A gate is a hook that holds pipelines until it opens.
type gate struct {
	arrived, passed chan struct{}
	opened          chan struct{}
	open            func()
}

func holdRequests(t *testing.T, rdb redis.UniversalClient) *gate { return newGate(t, rdb, false) }
func holdReplies(t *testing.T, rdb redis.UniversalClient) *gate  { return newGate(t, rdb, true) }

func newGate(t *testing.T, rdb redis.UniversalClient, holdsReplies bool) *gate {
	g := &gate{
		opened:  make(chan struct{}),
		arrived: make(chan struct{}, 1<<16), passed: make(chan struct{}, 1<<16),
	}
	g.open = sync.OnceFunc(func() { close(g.opened) })
	t.Cleanup(g.open)
	hold := func(redis.Cmder) {
		g.arrived <- struct{}{}
		<-g.opened
	}
	rdb.AddHook(testenv.Hook{
		Before: func(cmd redis.Cmder) {
			if !holdsReplies {
				hold(cmd)
			}
		},
		After: func(cmd redis.Cmder) {
			if holdsReplies && cmd.Err() == nil {
				hold(cmd)
			}
			g.passed <- struct{}{}
		},
	})
	return g
}

type outcome[T any] struct {
	value T
	err   error
}

// A watched context tells when a call starts to wait on it.
type watched struct {
	context.Context
	waits func()
}

func (w watched) Done() <-chan struct{} {
	w.waits()
	return w.Context.Done()
}

// start makes a call in the background, and returns once the call waits.
func start[T any](ctx context.Context, op *script.Op[T], slot *script.Slot, args ...script.Arg) <-chan outcome[T] {
	waiting, done := make(chan struct{}), make(chan outcome[T], 1)
	w := watched{ctx, sync.OnceFunc(func() { close(waiting) })}
	go func() {
		defer w.waits()
		value, err := op.Do(w, slot, args...)
		done <- outcome[T]{value, err}
	}()
	<-waiting
	return done
}

// crowd makes n calls that all wait before any is sent, so most share a batch.
func crowd[T any](t *testing.T, op *script.Op[T], slot *script.Slot, n int, arg func(i int) string) []outcome[T] {
	g := holdRequests(t, slot.Client())
	calls := make([]<-chan outcome[T], n)
	for i := range calls {
		calls[i] = start(t.Context(), op, slot, script.Raw(arg(i)))
	}
	g.open()
	outcomes := make([]outcome[T], n)
	for i, call := range calls {
		outcomes[i] = <-call
	}
	return outcomes
}

func must[T any](t *testing.T, op *script.Op[T], slot *script.Slot, args ...script.Arg) T {
	t.Helper()
	value, err := op.Do(t.Context(), slot, args...)
	require.NoError(t, err)
	return value
}
