package conformance_test

import (
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys/cache"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/nav"
	"github.com/redkit/redkit/routing/shorturl"
	"github.com/redkit/redkit/throttle"
	"github.com/redkit/redkit/topstory"
)

const (
	kib     = 1 << 10
	mib     = 1 << 20
	ms      = int(time.Millisecond)
	day     = int(24 * time.Hour)
	century = 100 * 365 * day

	most, least = 1, -1
)

// A limit is the most or the least that a call takes of a field.
type limit struct {
	field    string // as the error names it
	side, at int
	call     func(n int) error
}

func text(n int) string { return strings.Repeat("x", n) }

func pairs(n int) map[string]string { return map[string]string{"k": text(n - 1)} }

func address(n int) string { return "https://example.com/" + text(n-20) }

func year(n int) time.Time { return time.Date(n, 6, 1, 0, 0, 0, 0, time.UTC) }

func names(n int) (list []string) {
	for i := range n {
		list = append(list, strconv.Itoa(i))
	}
	return list
}

func flatMenu(n int) (links []nav.Link) {
	for _, id := range names(n) {
		links = append(links, nav.Link{ID: id, Title: "t"})
	}
	return links
}

// menuOfSize returns links that are stored in n bytes.
func menuOfSize(n int) (links []nav.Link) {
	// With an id of 4 bytes, all of a link but its title takes 18.
	for id := 1000; n > 0; id++ {
		size := min(n, 512)
		if n < 1024 {
			size = n
		}
		links, n = append(links, nav.Link{ID: strconv.Itoa(id), Title: text(size - 18)}), n-size
	}
	return links
}

func errOf[T any](_ T, err error) error { return err }

func errOf2[A, B any](_ A, _ B, err error) error { return err }

func limits(ctx context.Context, env *testenv.Env, rdb redis.UniversalClient) []limit {
	type span = time.Duration
	ns, policy := env.Namespace, throttle.FixedWindow(5, time.Minute)
	l := must(throttle.New(rdb, "a", policy, &throttle.Options{Namespace: ns}))
	q := must(queue.New(rdb, "a", &queue.Options{Namespace: ns}))
	b := must(leaderboard.New(rdb, "a", &leaderboard.Options{Namespace: ns}))
	r := must(leaderboard.NewRatings(rdb, "a", &leaderboard.RatingsOptions{Namespace: ns}))
	tr := must(leaderboard.NewTrending(rdb, "a", time.Hour, &leaderboard.TrendingOptions{Namespace: ns}))
	w := must(chatwall.New(rdb, "a", &chatwall.Options{Namespace: ns}))
	f := must(topstory.New(rdb, "a", &topstory.Options{Namespace: ns}))
	rt := must(routing.New(rdb, "a", &routing.Options{Namespace: ns}))
	s := must(shorturl.New(rdb, "a", &shorturl.Options{Namespace: ns}))
	m := must(nav.New(rdb, "a", &nav.Options{Namespace: ns}))
	c := must(cache.New[string](rdb, "a", time.Hour, &cache.Options{Namespace: ns}))
	raw := queue.NewKind[[]byte]("raw")
	allow := func(p throttle.Policy) error { return errOf(l.With(p).Allow(ctx, "k")) }
	enqueue := func(o queue.EnqueueOption) error { return errOf(raw.Enqueue(ctx, q, nil, o)) }
	repeat := func(name string, s queue.Schedule) error {
		return raw.Repeat(must(queue.NewWorker(q, nil)), name, s, nil)
	}
	post := func(d chatwall.Draft) error { return errOf(w.Post(ctx, "w", d)) }
	stream := func(o chatwall.HandlerOptions) error {
		return errOf(w.Handler(func(*http.Request) (chatwall.Access, error) { return chatwall.Access{}, nil }, &o))
	}
	add := func(d topstory.Draft) error { return errOf(f.Add(ctx, d)) }
	create := func(d shorturl.Draft) error { return errOf(s.Create(ctx, d)) }
	none := func(context.Context, []string) (map[string]string, error) { return nil, nil }

	return []limit{
		{"name", most, 200, func(n int) error { return errOf(throttle.New(rdb, text(n), policy, nil)) }},
		{"Shards", most, 1024, func(n int) error { return errOf(throttle.New(rdb, "a", policy, &throttle.Options{Shards: n})) }},
		{"n is", most, 1e15, func(n int) error { return allow(throttle.Ever(n)) }},
		{"n is", least, 1, func(n int) error { return allow(throttle.Ever(n)) }},
		{"n is", most, 10_000, func(n int) error { return allow(throttle.SlidingWindow(n, time.Minute)) }},
		{"burst", least, 1, func(n int) error { return allow(throttle.TokenBucket(1, time.Second, n)) }},
		{"per", least, ms, func(n int) error { return allow(throttle.FixedWindow(1, span(n))) }},
		{"per", most, century, func(n int) error { return allow(throttle.FixedWindow(1, span(n))) }},
		{"policies", most, 16, func(n int) error { return allow(throttle.All(slices.Repeat([]throttle.Policy{policy}, n)...)) }},
		{"cost", most, 5, func(n int) error { return errOf(l.AllowN(ctx, "k", n)) }},
		{"d is", most, century, func(n int) error { return l.Block(ctx, "blocked", span(n)) }},
		{"name", most, 200, func(n int) error { return errOf(throttle.NewConcurrency(rdb, text(n), 1, nil)) }},
		{"n is", least, 1, func(n int) error { return errOf(throttle.NewConcurrency(rdb, "a", n, nil)) }},
		{"Shards", most, 1024, func(n int) error {
			return errOf(throttle.NewConcurrency(rdb, "a", 1, &throttle.ConcurrencyOptions{Shards: n}))
		}},
		{"Lease", least, 100 * ms, func(n int) error {
			return errOf(throttle.NewConcurrency(rdb, "a", 1, &throttle.ConcurrencyOptions{Lease: span(n)}))
		}},

		{"name", most, 200, func(n int) error { return errOf(queue.New(rdb, text(n), nil)) }},
		{"Shards", most, 1024, func(n int) error { return errOf(queue.New(rdb, "a", &queue.Options{Shards: n})) }},
		{"MaxPayload", most, 64 * mib, func(n int) error { return errOf(queue.New(rdb, "a", &queue.Options{MaxPayload: n})) }},
		{"kind's name", most, 200, func(n int) error { return errOf(queue.NewKind[int](text(n)).Enqueue(ctx, q, 1)) }},
		{"payload", most, mib, func(n int) error { return errOf(raw.Enqueue(ctx, q, make([]byte, n))) }},
		{"metadata", most, 64 * kib, func(n int) error { return enqueue(queue.WithMeta("k", text(n-1))) }},
		{"tenant", most, kib, func(n int) error { return enqueue(queue.ForTenant(text(n))) }},
		{"unique key", most, kib, func(n int) error { return enqueue(queue.Unique(text(n))) }},
		{"idempotency key", most, kib, func(n int) error { return enqueue(queue.IdempotencyKey(text(n))) }},
		{"MaxAttempts", most, 1e6, func(n int) error { return enqueue(queue.MaxAttempts(n)) }},
		{"priority", most, 1, func(n int) error { return enqueue(queue.WithPriority(queue.Priority(n))) }},
		{"delay", most, century, func(n int) error { return enqueue(queue.After(span(n))) }},
		{"Timeout", most, century, func(n int) error { return enqueue(queue.Timeout(span(n))) }},
		{"Expiry", most, century, func(n int) error { return enqueue(queue.Expiry(span(n))) }},
		{"Jitter", most, century, func(n int) error { return enqueue(queue.Jitter(span(n))) }},
		{"At", most, 2254, func(n int) error { return enqueue(queue.At(year(n))) }},
		{"weight", most, 1000, func(n int) error { return q.Tenant("t").SetWeight(ctx, n) }},
		{"cap", most, 1e6, func(n int) error { return q.Tenant("t").SetCap(ctx, n) }},
		{"n is", most, 1000, func(n int) error { return errOf(q.Tenants(ctx, n)) }},
		{"n is", most, 1000, func(n int) error { return errOf2(q.List(ctx, queue.Dead, "", n)) }},
		{"Concurrency", most, 4096, func(n int) error { return errOf(queue.NewWorker(q, &queue.WorkerOptions{Concurrency: n})) }},
		{"Lease", least, 100 * ms, func(n int) error { return errOf(queue.NewWorker(q, &queue.WorkerOptions{Lease: span(n)})) }},
		{"name", most, 200, func(n int) error { return repeat(text(n), queue.Every(time.Hour)) }},
		{"interval", least, 10 * ms, func(n int) error { return repeat("r", queue.Every(span(n))) }},

		{"name", most, 200, func(n int) error { return errOf(leaderboard.New(rdb, text(n), nil)) }},
		{"member", most, kib, func(n int) error { return errOf(b.Incr(ctx, text(n), 1)) }},
		{"member", least, 1, func(n int) error { return errOf(b.Incr(ctx, text(n), 1)) }},
		{"voter", most, kib, func(n int) error { return errOf(b.Vote(ctx, "m", text(n), 1)) }},
		{"v is", most, 1, func(n int) error { return errOf(b.Vote(ctx, "m", "v", n)) }},
		{"data", most, kib, func(n int) error { return b.SetData(ctx, "m", text(n)) }},
		{"score", most, 1 << 52, func(n int) error { return b.Set(ctx, "high", float64(2*n)) }},
		{"n is", most, 1000, func(n int) error { return errOf(b.Top(ctx, n)) }},
		{"each", most, 500, func(n int) error { return errOf(b.Around(ctx, "m", n)) }},
		{"members", most, 1000, func(n int) error { return errOf(b.GetMany(ctx, names(n))) }},
		{"members", most, 1000, func(n int) error { return errOf(b.VotesBy(ctx, "v", names(n))) }},
		{"name", most, 200, func(n int) error { return errOf(leaderboard.NewRatings(rdb, text(n), nil)) }},
		{"Max", most, 1e6, func(n int) error {
			return errOf(leaderboard.NewRatings(rdb, "a", &leaderboard.RatingsOptions{Max: float64(n)}))
		}},
		{"item", most, kib, func(n int) error { return r.Rate(ctx, text(n), "v", 1) }},
		{"voter", most, kib, func(n int) error { return r.Rate(ctx, "i", text(n), 1) }},
		{"value", most, 5, func(n int) error { return r.Rate(ctx, "i", "v", float64(n)) }},
		{"items", most, 1000, func(n int) error { return errOf(r.GetMany(ctx, names(n))) }},
		{"items", most, 1000, func(n int) error { return errOf(r.RatingsBy(ctx, "v", names(n))) }},
		{"n is", most, 1000, func(n int) error { return errOf(r.Top(ctx, n)) }},
		{"n is", most, 1000, func(n int) error { return errOf(r.TopByMean(ctx, n)) }},
		{"name", most, 200, func(n int) error { return errOf(leaderboard.NewTrending(rdb, text(n), time.Hour, nil)) }},
		{"halfLife", least, 1000 * ms, func(n int) error { return errOf(leaderboard.NewTrending(rdb, "a", span(n), nil)) }},
		{"halfLife", most, 366 * day, func(n int) error { return errOf(leaderboard.NewTrending(rdb, "a", span(n), nil)) }},
		{"member", most, kib, func(n int) error { return errOf(tr.Add(ctx, text(n), 1)) }},
		{"weight", most, 1e12, func(n int) error { return errOf(tr.Add(ctx, "m", float64(n))) }},
		{"weight", least, 1000, func(n int) error { return errOf(tr.Add(ctx, "m", float64(n)/1e9)) }},
		{"n is", most, 1000, func(n int) error { return errOf(tr.Top(ctx, n)) }},

		{"name", most, 200, func(n int) error { return errOf(chatwall.New(rdb, text(n), nil)) }},
		{"MaxBody", most, mib, func(n int) error { return errOf(chatwall.New(rdb, "a", &chatwall.Options{MaxBody: n})) }},
		{"LogSize", most, 100_000, func(n int) error { return errOf(chatwall.New(rdb, "a", &chatwall.Options{LogSize: n})) }},
		{"MaxPosts", most, math.MaxInt32, func(n int) error { return errOf(chatwall.New(rdb, "a", &chatwall.Options{MaxPosts: n})) }},
		{"ViewerTTL", least, 100 * ms, func(n int) error { return errOf(chatwall.New(rdb, "a", &chatwall.Options{ViewerTTL: span(n)})) }},
		{"wall", most, kib, func(n int) error { return errOf(w.Post(ctx, text(n), chatwall.Draft{Author: "a", Body: "b"})) }},
		{"Author", most, kib, func(n int) error { return post(chatwall.Draft{Author: text(n), Body: "b"}) }},
		{"Body", most, 64 * kib, func(n int) error { return post(chatwall.Draft{Author: "a", Body: text(n)}) }},
		{"Meta", most, 8 * kib, func(n int) error { return post(chatwall.Draft{Author: "a", Body: "b", Meta: pairs(n)}) }},
		{"IdempotencyKey", most, kib, func(n int) error { return post(chatwall.Draft{Author: "a", Body: "b", IdempotencyKey: text(n)}) }},
		{"Body", most, 64 * kib, func(n int) error { return errOf(w.Edit(ctx, "w", 2, chatwall.Change{Body: text(n)})) }},
		{"n is", most, 1000, func(n int) error { return errOf2(w.Recent(ctx, "w", n)) }},
		{"n is", most, 1000, func(n int) error { return errOf(w.After(ctx, "w", 0, n)) }},
		{"n is", most, 1000, func(n int) error { return errOf(w.Before(ctx, "w", 9, n)) }},
		{"User", most, kib, func(n int) error { return errOf(w.Join(ctx, "w", chatwall.Viewer{User: text(n)})) }},
		{"Profile", most, 4 * kib, func(n int) error { return errOf(w.Join(ctx, "w", chatwall.Viewer{User: "u", Profile: pairs(n)})) }},
		{"upTo", most, 1 << 52, func(n int) error { return w.ReserveIDs(ctx, int64(n)) }},
		{"ID", most, 1 << 52, func(n int) error {
			return errOf(w.Import(ctx, one(chatwall.Post{ID: int64(n), Wall: "w", Author: "a", Body: "b", Created: year(2020)}), nil))
		}},
		{"Posts", most, 1000, func(n int) error { return stream(chatwall.HandlerOptions{Posts: n}) }},
		{"Viewers", most, 1000, func(n int) error { return stream(chatwall.HandlerOptions{Viewers: n}) }},

		{"name", most, 200, func(n int) error { return errOf(topstory.New(rdb, text(n), nil)) }},
		{"MaxDescription", most, mib, func(n int) error { return errOf(topstory.New(rdb, "a", &topstory.Options{MaxDescription: n})) }},
		{"Headline", most, kib, func(n int) error { return add(topstory.Draft{Headline: text(n)}) }},
		{"URL", most, 4 * kib, func(n int) error { return add(topstory.Draft{Headline: "h", URL: address(n)}) }},
		{"Description", most, 64 * kib, func(n int) error { return add(topstory.Draft{Headline: "h", Description: text(n)}) }},
		{"Meta", most, 8 * kib, func(n int) error { return add(topstory.Draft{Headline: "h", Meta: pairs(n)}) }},
		{"IdempotencyKey", most, kib, func(n int) error { return add(topstory.Draft{Headline: "h", IdempotencyKey: text(n)}) }},
		{"Date", least, 1685, func(n int) error { return add(topstory.Draft{Headline: "h", Date: year(n)}) }},
		{"Date", most, 2254, func(n int) error { return add(topstory.Draft{Headline: "h", Date: year(n)}) }},
		{"Headline", most, kib, func(n int) error { return errOf(f.Edit(ctx, 1, topstory.Change{Headline: new(text(n))})) }},
		{"n is", most, 1000, func(n int) error { return errOf(f.Latest(ctx, n)) }},
		{"n is", most, 1000, func(n int) error { return errOf2(f.Page(ctx, "", n)) }},
		{"upTo", most, 1 << 52, func(n int) error { return f.ReserveIDs(ctx, int64(n)) }},
		{"ID", most, 1 << 52, func(n int) error {
			return errOf(f.Import(ctx, one(topstory.Story{ID: int64(n), Headline: "h", Date: year(2020)}), nil))
		}},
		{"Stories", most, 1000, func(n int) error {
			return errOf(f.Handler(topstory.RSS, topstory.Channel{Title: "t", SiteURL: address(20), SelfURL: "/f"}, &topstory.HandlerOptions{Stories: n}))
		}},

		{"name", most, 200, func(n int) error { return errOf(routing.New(rdb, text(n), nil)) }},
		{"path", most, kib, func(n int) error { return rt.Set(ctx, "/"+text(n-1), routing.Route{Handler: "h"}) }},
		{"path", most, kib, func(n int) error { return errOf(rt.Lookup(ctx, "/"+text(n-1))) }},
		{"Handler", most, 200, func(n int) error { return rt.Set(ctx, "/a", routing.Route{Handler: text(n)}) }},
		{"Params", most, 64 * kib, func(n int) error { return rt.Set(ctx, "/a", routing.Route{Handler: "h", Params: pairs(n)}) }},
		{"segments", most, 16, func(n int) error {
			return rt.Set(ctx, strings.Repeat("/a", n), routing.Route{Handler: "h", Prefix: true})
		}},
		{"name", most, 200, func(n int) error { return errOf(shorturl.New(rdb, text(n), nil)) }},
		{"URL", most, 4 * kib, func(n int) error { return create(shorturl.Draft{URL: address(n)}) }},
		{"code", most, 64, func(n int) error { return create(shorturl.Draft{URL: address(20), Code: text(n)}) }},
		{"MaxVisits", most, 1 << 53, func(n int) error { return create(shorturl.Draft{URL: address(20), MaxVisits: int64(n)}) }},
		{"IdempotencyKey", most, kib, func(n int) error { return create(shorturl.Draft{URL: address(20), IdempotencyKey: text(n)}) }},
		{"n is", most, 1000, func(n int) error { return errOf(s.Daily(ctx, text(64), n)) }},
		{"name", most, 200, func(n int) error { return errOf(nav.New(rdb, text(n), nil)) }},
		{"menu", most, 200, func(n int) error { return errOf(m.Links(ctx, text(n))) }},
		{"ID", most, kib, func(n int) error { return m.Put(ctx, "m", nav.Link{ID: text(n), Title: "t"}) }},
		{"Title", most, kib, func(n int) error { return m.Put(ctx, "m", nav.Link{ID: "i", Title: text(n)}) }},
		{"URL", most, 4 * kib, func(n int) error { return m.Put(ctx, "m", nav.Link{ID: "i", Title: "t", URL: address(n)}) }},
		{"links", most, 1000, func(n int) error { return m.Replace(ctx, "m", flatMenu(n)) }},
		{"the menu", most, 256 * kib, func(n int) error { return m.Replace(ctx, "m", menuOfSize(n)) }},
		{"menus", most, 16, func(n int) error { return errOf(m.Menus(ctx, "/", names(n)...)) }},

		{"name", most, 200, func(n int) error { return errOf(cache.New[string](rdb, text(n), time.Hour, nil)) }},
		{"ttl", least, ms, func(n int) error { return errOf(cache.New[string](rdb, "a", span(n), nil)) }},
		{"MaxSize", most, 256 * mib, func(n int) error { return errOf(cache.New[string](rdb, "a", time.Hour, &cache.Options{MaxSize: n})) }},
		{"value", most, mib, func(n int) error { return c.Set(ctx, "k", text(n)) }},
		{"keys", most, 1000, func(n int) error { return errOf(c.GetMany(ctx, names(n), none)) }},
		{"keys", most, 1000, func(n int) error { return c.Invalidate(ctx, names(n)...) }},
	}
}

func TestInputAtEachLimitIsAccepted(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for i, l := range limits(t.Context(), env, env.Client) {
			assert.NoError(t, l.call(l.at), "row %d, %s", i, l.field)
		}
	})
}

func TestInputPastEachLimitIsRefusedBeforeAnyIO(t *testing.T) {
	var dials atomic.Int64
	rdb := redis.NewClient(&redis.Options{Dialer: func(context.Context, string, string) (net.Conn, error) {
		dials.Add(1)
		return nil, errors.New("there is no server")
	}})
	defer func() { _ = rdb.Close() }()
	for i, l := range limits(t.Context(), &testenv.Env{}, rdb) {
		err := l.call(l.at + l.side)
		assert.ErrorIs(t, err, redkit.ErrInvalid, "row %d, %s", i, l.field)
		assert.ErrorContains(t, err, l.field, "row %d", i)
		assert.Zero(t, dials.Swap(0), "row %d, %s", i, l.field)
	}
}
