package shorturl_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/instance"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing/shorturl"
)

const target = "https://example.com/a//b?c=d#e"

func open(t *testing.T, env *testenv.Env, o *shorturl.Options, drafts ...shorturl.Draft) *shorturl.Store {
	opts := instance.Options(o)
	opts.Namespace = env.Namespace
	s, err := shorturl.New(env.Client, "links", &opts)
	require.NoError(t, err)
	env.Audit(s.Schema())
	for _, d := range drafts {
		_, err := s.Create(t.Context(), d)
		require.NoError(t, err)
	}
	return s
}

func request(h http.Handler, method, path string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(method, path, nil))
	return w
}

func TestRandomCodesAreListedAndDeletedWithoutTrace(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, ctx := open(t, env, nil), t.Context()
		var made, listed []shorturl.Link
		for range 105 {
			link, err := s.Create(ctx, shorturl.Draft{URL: " " + target + "\n"})
			require.NoError(t, err)
			require.Regexp(t, "^[a-z2-7]{16}$", link.Code)
			require.Equal(t, shorturl.Link{Code: link.Code, URL: target, Created: env.Now()}, link)
			made = append(made, link)
		}
		for link, err := range s.All(ctx) {
			require.NoError(t, err)
			listed = append(listed, link)
			_, err = s.Visit(ctx, link.Code)
			require.NoError(t, err)
			require.NoError(t, s.Delete(ctx, link.Code))
		}
		assert.ElementsMatch(t, made, listed)
		assert.ErrorIs(t, s.Delete(ctx, made[0].Code), redkit.ErrNotFound)
		_, err := s.Edit(ctx, made[0].Code, shorturl.Change{URL: new(target)})
		assert.ErrorIs(t, err, redkit.ErrNotFound)
		assert.Empty(t, env.Keys())
	})
}

func TestBadInputIsRefusedBeforeIO(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil)
		for _, url := range []string{"", "/a", "//a.example", "a.example", "javascript:f()", "ftp://a.example", "http://", "http://a.example/\r\nb"} {
			_, err := s.Create(t.Context(), shorturl.Draft{URL: url})
			assert.ErrorIs(t, err, redkit.ErrInvalid, url)
			_, err = s.Edit(t.Context(), "a", shorturl.Change{URL: &url})
			assert.ErrorIs(t, err, redkit.ErrInvalid, url)
		}
		for _, code := range []string{" ", "a/b", "..", "{a}", "ü", strings.Repeat("a", 65)} {
			_, err := s.Create(t.Context(), shorturl.Draft{URL: target, Code: code})
			assert.ErrorIs(t, err, redkit.ErrInvalid, code)
		}
		_, err := s.Create(t.Context(), shorturl.Draft{URL: target, MaxVisits: -1})
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		_, err = s.Daily(t.Context(), "a", -1)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		_, err = shorturl.New(env.Client, "links", &shorturl.Options{RedirectStatus: http.StatusOK})
		assert.ErrorIs(t, err, redkit.ErrInvalid)
		assert.Zero(t, env.Scripts())
	})
}

func TestCreateCanBeRetried(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil, shorturl.Draft{URL: target})
		for _, key := range testenv.OddIDs {
			d := shorturl.Draft{URL: target, IdempotencyKey: key}
			env.LoseNextReply()
			_, err := s.Create(t.Context(), d)
			require.ErrorIs(t, err, redkit.ErrOutcomeUnknown)
			_, err = s.Create(t.Context(), d)
			require.NoError(t, err)
		}
		links := 0
		for _, err := range s.All(t.Context()) {
			require.NoError(t, err)
			links++
		}
		assert.Equal(t, 1+len(testenv.OddIDs), links)
	})
}

func TestAnExpiredLinkKeepsItsCodeAndCanReopen(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		ctx, created := t.Context(), env.Now()
		s := open(t, env, nil, shorturl.Draft{URL: target, Code: "Sale", Expires: created.Add(time.Hour), MaxVisits: 9})
		env.Advance(time.Hour - time.Microsecond)
		_, err := s.Visit(ctx, " SALE ")
		require.NoError(t, err)
		env.Advance(time.Microsecond)
		_, err = s.Visit(ctx, "sale")
		assert.ErrorIs(t, err, shorturl.ErrEnded)
		_, err = s.Create(ctx, shorturl.Draft{URL: target, Code: "sale"})
		assert.ErrorIs(t, err, redkit.ErrConflict)
		_, err = s.Create(ctx, shorturl.Draft{URL: target, Expires: created})
		assert.ErrorIs(t, err, redkit.ErrInvalid)

		link, err := s.Edit(ctx, "sale", shorturl.Change{URL: new("http://example.org"), Expires: new(time.Time)})
		require.NoError(t, err)
		assert.Equal(t, shorturl.Link{Code: "sale", URL: "http://example.org", Created: created, MaxVisits: 9, Visits: 1}, link)
		same, err := s.Edit(ctx, "sale", shorturl.Change{})
		require.NoError(t, err)
		assert.Equal(t, link, same)
	})
}

func TestTheCapIsExactUnderRaces(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil, shorturl.Draft{URL: target, Code: "a", MaxVisits: 17})
		other, err := shorturl.New(env.Connect(&redis.Options{}), "links", &shorturl.Options{Namespace: env.Namespace})
		require.NoError(t, err)
		var wg sync.WaitGroup
		var served atomic.Int64
		for i := range 100 {
			wg.Go(func() {
				if _, err := []*shorturl.Store{s, other}[i%2].Visit(t.Context(), "a"); err == nil {
					served.Add(1)
				} else {
					assert.ErrorIs(t, err, shorturl.ErrEnded)
				}
			})
		}
		wg.Wait()
		link, err := s.Get(t.Context(), "a")
		require.NoError(t, err)
		assert.Equal(t, []int64{17, 17}, []int64{served.Load(), link.Visits})
		assert.True(t, link.Ended)
	})
}

func TestDaysFollowTheZone(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, &shorturl.Options{Zone: time.FixedZone("", 11*3600)}, shorturl.Draft{URL: target, Code: "a"})
		for _, wait := range []time.Duration{0, time.Hour, 0, 48 * time.Hour} {
			env.Advance(wait)
			_, err := s.Visit(t.Context(), "a")
			require.NoError(t, err)
		}
		days, err := s.Daily(t.Context(), "a", 1000)
		require.NoError(t, err)
		var got []string
		for _, day := range days[995:] {
			got = append(got, fmt.Sprint(day.Start.Format("Jan 2 15h "), day.Visits))
		}
		assert.Equal(t, []string{"Jan 4 00h 0", "Jan 5 00h 1", "Jan 6 00h 2", "Jan 7 00h 0", "Jan 8 00h 1"}, got)
		_, err = s.Daily(t.Context(), "b", 1)
		assert.ErrorIs(t, err, redkit.ErrNotFound)
	})
}

func TestHandler(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, nil, shorturl.Draft{URL: target, Code: "a"}, shorturl.Draft{URL: target, Code: "once", MaxVisits: 1})
		mux := http.NewServeMux()
		mux.Handle("/s/{code}", s.Handler(nil))
		for _, step := range []struct {
			method, code string
			status       int
			location     string
		}{
			{"HEAD", "a", 302, target}, {"GET", "A?x=1", 302, target}, {"POST", "a", 405, ""},
			{"HEAD", "once", 204, ""}, {"GET", "once", 302, target}, {"GET", "once", 410, ""}, {"HEAD", "once", 410, ""},
			{"GET", "b", 404, ""}, {"HEAD", "b", 404, ""}, {"GET", "%00", 404, ""},
		} {
			w := request(mux, step.method, "/s/"+step.code)
			assert.Equal(t, step.status, w.Code, step)
			assert.Equal(t, step.location, w.Header().Get("Location"), step)
			assert.Equal(t, "no-store", w.Header().Get("Cache-Control"), step)
		}
		permanent, before := open(t, env, &shorturl.Options{RedirectStatus: http.StatusMovedPermanently}), env.Scripts()
		request(mux, "GET", "/s/a")
		assert.Equal(t, 1, env.Scripts()-before)
		assert.Equal(t, 301, request(permanent.Handler(nil), "HEAD", "/a/").Code)
		link, err := s.Get(t.Context(), "a")
		require.NoError(t, err)
		assert.EqualValues(t, 2, link.Visits)

		var cause error
		env.LoseNextReply()
		failing := s.Handler(&shorturl.HandlerOptions{OnError: func(_ *http.Request, err error) { cause = err }})
		assert.Equal(t, 503, request(failing, "GET", "/a").Code)
		assert.ErrorIs(t, cause, redkit.ErrOutcomeUnknown)
	})
}
