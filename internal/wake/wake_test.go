package wake_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/script"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/internal/wake"
)

var ring = script.Write("test: Ring", script.Link("local batch, wake = import 'batch'\nreturn batch(wake)"), (*script.Reply).None)

type ear struct {
	t     *testing.T
	slot  *script.Slot
	heard chan []string
	stop  func()
}

func listen(t *testing.T, rdb redis.UniversalClient, name string) *ear {
	e := &ear{t: t, slot: script.NewSlot(rdb, "test:{"+name+"}:"), heard: make(chan []string, 100)}
	e.stop = wake.Listen(e.slot, func(topics []string) { e.heard <- topics })
	t.Cleanup(e.stop)
	return e
}

func (e *ear) hears(topics ...string) {
	e.t.Helper()
	select {
	case got := <-e.heard:
		require.Equal(e.t, topics, got)
	case <-time.After(20 * time.Second):
		require.Fail(e.t, "heard nothing")
	}
}

func (e *ear) hearsRing(topic string) {
	e.t.Helper()
	_, err := ring.Do(e.t.Context(), e.slot, script.Raw(topic))
	require.NoError(e.t, err)
	e.hears(topic)
}

func TestSilentConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	rdb, proxy := env.Proxied()
	e := listen(t, rdb, "a")
	e.hears()
	proxy.Silence()
	proxy.Resume()
	e.hears()
	e.hearsRing("again")
}

func TestListenersHearTheirOwnSlotUntilTheyStop(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		a, b := listen(t, env.Client, "a"), listen(t, env.Client, "b")
		a.hears()
		b.hears()
		twin := listen(t, env.Client, "a")
		for _, topic := range testenv.OddIDs {
			a.hearsRing(topic)
			twin.hears(topic)
		}
		a.stop()
		a.stop()
		twin.hearsRing("twin")
		b.hearsRing("b")
		assert.Empty(t, a.heard)
	})
}

func TestUnreadableMessageMeansLookAtEverything(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		e := listen(t, env.Client, "a")
		e.hears()
		require.NoError(t, env.Client.Publish(t.Context(), e.slot.Channel(), "1:a9:b").Err())
		e.hears()
	})
}

func TestBrokenConnectionIsReplaced(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		rdb, proxy := env.Proxied()
		e := listen(t, rdb, "a")
		e.hears()
		proxy.Cut()
		e.hears()
		e.hearsRing("again")
	})
}

func TestOneConnectionIsHeldOnlyWhileSomeoneListens(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	rdb := env.Connect(&redis.Options{Addr: env.Addr, ClientName: "listener"})
	becomes := func(connections, channels int) {
		t.Helper()
		require.Eventually(t, func() bool {
			return strings.Count(env.Client.ClientList(t.Context()).Val(), "name=listener") == connections &&
				len(env.Client.PubSubChannels(t.Context(), "*").Val()) == channels
		}, 10*time.Second, time.Millisecond)
	}
	for range 2 {
		a, b := listen(t, rdb, "a"), listen(t, rdb, "b")
		becomes(1, 2)
		a.stop()
		becomes(1, 1)
		b.stop()
		becomes(0, 0)
	}
}

func TestForbiddenChannelFailsNeitherWritesNorOtherListeners(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	require.NoError(t, env.Client.Do(t.Context(), "acl", "setuser", "default", "resetchannels", "&test:{open}:*").Err())
	closed, open := listen(t, env.Client, "closed"), listen(t, env.Client, "open")
	open.hears()
	_, err := ring.Do(t.Context(), closed.slot, script.Raw("x"))
	require.NoError(t, err)
	open.hearsRing("y")
	assert.Empty(t, closed.heard)
}

// A panicOnce hook panics in the first command that it sees.
type panicOnce struct {
	testenv.Hook
	once sync.Once
}

func (p *panicOnce) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		p.once.Do(func() { panic("a faulty hook") })
		return next(ctx, cmd)
	}
}

func TestAHookThatPanicsCostsOneConnection(t *testing.T) {
	t.Parallel()
	rdb := testenv.Real(t).Connect(&redis.Options{})
	rdb.AddHook(&panicOnce{})
	e := listen(t, rdb, "a")
	e.hears()
	e.hearsRing("heard")
}
