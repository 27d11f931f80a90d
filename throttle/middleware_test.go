package throttle_test

import (
	"context"
	"crypto/rand"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/throttle"
)

// respond sends one request through the middleware, to a handler that answers 204.
func respond(ctx context.Context, t *testing.T, l *throttle.Limiter, o throttle.MiddlewareOptions) *httptest.ResponseRecorder {
	t.Helper()
	if o.Timeout == 0 {
		o.Timeout = time.Minute
	}
	limit, err := l.Middleware(&o)
	require.NoError(t, err)
	w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
	r.Header.Set("X-Forwarded-For", "198.51.100.7")
	limit(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })).ServeHTTP(w, r)
	return w
}

func hook[T any](value T) func(*http.Request) T { return func(*http.Request) T { return value } }

func TestMiddlewareAnswers(t *testing.T) {
	type options = throttle.MiddlewareOptions
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		l := newLimiter(t, env, "http", throttle.FixedWindow(2, time.Minute))
		expect := func(o options, want ...string) {
			t.Helper()
			w := respond(t.Context(), t, l, o)
			got := []string{strconv.Itoa(w.Code)}
			for _, name := range []string{"X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset", "Retry-After"} {
				got = append(got, w.Header().Get(name))
			}
			assert.Equal(t, append(want, make([]string, 5-len(want))...), got)
		}
		reset := strconv.FormatInt(env.Now().Unix()+61, 10)
		expect(options{}, "204", "2", "1", reset)
		expect(options{Cost: hook(3), FailOpen: true}, "429", "2", "1", reset)
		expect(options{}, "204", "2", "0", reset)
		expect(options{}, "429", "2", "0", reset, "60")
		expect(options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}}, "204", "2", "1", reset)
		expect(options{Key: hook("ann"), Cost: hook(2)}, "204", "2", "0", reset)
		expect(options{Policy: hook(throttle.FixedWindow(5, time.Minute))}, "204", "5", "2", reset)
		expect(options{Cost: hook(0)}, "204")
		expect(options{Policy: hook(throttle.Unlimited())}, "204")

		once := options{Key: hook("bob"), Policy: hook(throttle.Ever(1))}
		expect(once, "204", "1", "0")
		expect(once, "429", "1", "0")

		expect(options{Key: hook(""), FailOpen: true}, "400")
		expect(options{Cost: hook(-1), FailOpen: true}, "500")
		expect(options{Policy: hook(throttle.Policy{}), Cost: hook(2), FailOpen: true}, "500")

		env.Advance(time.Minute - time.Microsecond)
		expect(options{
			Headers: func(h http.Header, r throttle.Result) { h.Set("X-RateLimit-Limit", r.RetryAfter.String()) },
			Denied:  func(w http.ResponseWriter, _ *http.Request, _ throttle.Result) { w.WriteHeader(http.StatusTeapot) },
		}, "418", "1µs", "", "", "1")
	})
}

// nest puts a middleware for each of the options around handler, outermost first.
// Each has counters of its own.
func nest(t *testing.T, env *testenv.Env, handler http.Handler, options ...throttle.MiddlewareOptions) http.Handler {
	t.Helper()
	for _, o := range slices.Backward(options) {
		o.Timeout = time.Minute
		limit, err := newLimiter(t, env, rand.Text(), throttle.Unlimited()).Middleware(&o)
		require.NoError(t, err)
		handler = limit(handler)
	}
	return handler
}

func get(handler http.Handler) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	return w
}

var noContent = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })

func perMinute(n int) throttle.MiddlewareOptions {
	return throttle.MiddlewareOptions{Policy: hook(throttle.FixedWindow(n, time.Minute))}
}

func TestTheTightestNestedMiddlewareWritesTheHeaders(t *testing.T) {
	type options = throttle.MiddlewareOptions
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		expect := func(handler http.Handler, want ...string) {
			t.Helper()
			w := get(handler)
			h := w.Header()
			assert.Equal(t, want, []string{
				strconv.Itoa(w.Code), h.Get("X-RateLimit-Limit"), h.Get("X-RateLimit-Remaining"), h.Get("X-RateLimit-Reset"),
			})
		}
		minute, hour := strconv.FormatInt(env.Now().Unix()+61, 10), strconv.FormatInt(env.Now().Unix()+3601, 10)
		for reset, tight := range map[string]options{
			minute: perMinute(1),
			"":     {Policy: hook(throttle.Ever(1))},
		} {
			for _, handler := range []http.Handler{
				nest(t, env, noContent, tight, perMinute(100)),
				nest(t, env, noContent, perMinute(100), tight),
				nest(t, env, noContent, tight, perMinute(100), options{}, perMinute(50)),
				nest(t, env, http.TimeoutHandler(nest(t, env, noContent, perMinute(100)), time.Minute, ""), tight),
			} {
				expect(handler, "204", "1", "0", reset)
				expect(handler, "429", "1", "0", reset)
			}
		}

		// Of two with as much left, the one that resets later is the tighter.
		slow := options{Policy: hook(throttle.FixedWindow(2, time.Hour))}
		expect(nest(t, env, noContent, slow, perMinute(2)), "204", "2", "1", hour)
		expect(nest(t, env, noContent, perMinute(2), slow), "204", "2", "1", hour)

		// A costly request can be denied by the one that has more left.
		costly := perMinute(9)
		costly.Cost = hook(5)
		handler := nest(t, env, noContent, perMinute(3), costly)
		expect(handler, "204", "3", "2", minute)
		expect(handler, "429", "3", "1", minute)
	})
}

func TestNestedMiddlewareWithHeadersOfItsOwn(t *testing.T) {
	named := func(name string, n int) throttle.MiddlewareOptions {
		o := perMinute(n)
		o.Headers = func(h http.Header, r throttle.Result) { h.Set(name, strconv.Itoa(r.Remaining)) }
		return o
	}
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for _, c := range []struct {
			tight, loose throttle.MiddlewareOptions
			want         map[string]string
		}{
			{named("Left", 2), named("Left", 100), map[string]string{"Left": "1"}},
			{named("Left", 2), named("Other", 100), map[string]string{"Left": "1", "Other": "99"}},
			{named("Left", 2), perMinute(100), map[string]string{"Left": "1", "X-RateLimit-Remaining": "99"}},
			{perMinute(2), named("X-RateLimit-Remaining", 100), map[string]string{"X-RateLimit-Remaining": "1"}},
		} {
			for name, want := range c.want {
				assert.Equal(t, want, get(nest(t, env, noContent, c.tight, c.loose)).Header().Get(name))
				assert.Equal(t, want, get(nest(t, env, noContent, c.loose, c.tight)).Header().Get(name))
			}
		}
	})
}

func TestOuterHandlersSeeThePatternAndTheUploads(t *testing.T) {
	form, mux := &multipart.Form{}, http.NewServeMux()
	mux.HandleFunc("/files/{name}", func(_ http.ResponseWriter, r *http.Request) { r.MultipartForm = form })
	r := httptest.NewRequest(http.MethodPost, "/files/a", nil)
	nest(t, testenv.Mini(t), mux, perMinute(1)).ServeHTTP(httptest.NewRecorder(), r)
	assert.Equal(t, "/files/{name}", r.Pattern)
	assert.Same(t, form, r.MultipartForm)
}

func TestMiddlewareWhenRedisHangs(t *testing.T) {
	client, proxy := testenv.Real(t).Proxied()
	proxy.Silence()
	l, err := throttle.New(client, "http", throttle.FixedWindow(2, time.Minute), nil)
	require.NoError(t, err)
	var heard error
	o := throttle.MiddlewareOptions{Timeout: 10 * time.Millisecond, OnError: func(_ *http.Request, err error) { heard = err }}
	assert.Equal(t, 503, respond(t.Context(), t, l, o).Code)
	assert.ErrorIs(t, heard, context.DeadlineExceeded)

	o.FailOpen = true
	assert.Equal(t, 204, respond(t.Context(), t, l, o).Code)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, 503, respond(gone, t, l, o).Code)
	o.Cost = hook(3)
	assert.Equal(t, 503, respond(t.Context(), t, l, o).Code)

	for _, bad := range []throttle.MiddlewareOptions{
		{Timeout: -1},
		{TrustedProxies: []netip.Prefix{{}}},
		{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, Key: hook("k")},
	} {
		_, err := l.Middleware(&bad)
		assert.ErrorIs(t, err, redkit.ErrInvalid)
	}
}
