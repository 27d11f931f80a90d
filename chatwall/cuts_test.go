package chatwall_test

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
)

// replay builds a view of a wall from its events, until a post that says "end".
func replay(ctx context.Context, t *testing.T, s store, wall string, from chatwall.Position) map[int64]string {
	view, seen := map[int64]string{}, map[chatwall.Position]bool{}
	for e, err := range s.Watch(ctx, wall, from) {
		if !assert.NoError(t, err) || !assert.NotEqual(t, chatwall.Reset, e.Kind) || !assert.False(t, seen[e.Position], "twice") {
			break
		}
		seen[e.Position] = true
		_, shown := view[e.Post.ID]
		arrives := e.Kind == chatwall.Posted || e.Kind == chatwall.MovedIn
		assert.NotEqual(t, arrives, shown, "%s is out of order", e.Kind)
		if view[e.Post.ID] = e.Post.Body; e.Kind == chatwall.Deleted || e.Kind == chatwall.MovedOut {
			delete(view, e.Post.ID)
		}
		if e.Post.Body == "end" {
			break
		}
	}
	return view
}

func TestViewsSurviveCutConnections(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	o := chatwall.Options{LogSize: 20_000}
	direct, walls := open(t, env, env.Client, o), []string{"a", "b", "c"}
	client, proxy := env.Proxied()

	var watchers sync.WaitGroup
	views := make([]map[int64]string, 9)
	for i := range views {
		s, wall := open(t, env, client, o), walls[i%3]
		_, position := s.recent(wall)
		watchers.Go(func() { views[i] = replay(ctx, t, s, wall, position) })
	}

	var writers sync.WaitGroup
	var unknown atomic.Int64
	s := open(t, env, client, o)
	for seed := range uint64(10) {
		writers.Go(func() {
			random, last := rand.New(rand.NewPCG(seed, 1)), int64(1)
			for i := range 1000 {
				if random.IntN(400) == 0 {
					proxy.Cut()
				}
				wall, id, body := walls[random.IntN(3)], max(1, last-random.Int64N(20)), strconv.Itoa(i)
				var err error
				switch random.IntN(6) {
				case 0:
					_, err = s.Edit(ctx, wall, id, chatwall.Change{Body: "edit " + body})
				case 1:
					err = s.Delete(ctx, wall, id)
				case 2, 3:
					err = s.Move(ctx, wall, id, walls[random.IntN(3)])
				default:
					var p chatwall.Post
					p, err = s.Post(ctx, wall, chatwall.Draft{Author: "ann", Body: body})
					last = max(last, p.ID)
				}
				if errors.Is(err, redkit.ErrOutcomeUnknown) {
					unknown.Add(1)
				} else if !errors.Is(err, redkit.ErrNotFound) {
					assert.NoError(t, err)
				}
			}
		})
	}
	writers.Wait()
	assert.Positive(t, unknown.Load(), "some cuts hit a write")

	want := map[string]map[int64]string{}
	for _, wall := range walls {
		direct.say(wall, "end")
		want[wall] = map[int64]string{}
		for after, more := int64(0), true; more; {
			page, err := direct.After(ctx, wall, after, 1000)
			require.NoError(t, err)
			for _, p := range page {
				want[wall][p.ID], after = p.Body, p.ID
			}
			more = len(page) > 0
		}
	}
	watchers.Wait()
	for i, view := range views {
		assert.Greater(t, len(view), 500)
		assert.True(t, maps.Equal(want[walls[i%3]], view), "watcher %d", i)
	}
}
