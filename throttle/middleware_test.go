package throttle_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/netip"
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
