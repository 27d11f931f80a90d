package routing_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/routing"
)

var handlers = map[string]http.Handler{
	"page": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Context().Err() == nil {
			_, _ = io.WriteString(w, "page "+r.PathValue("id"))
		}
	}),
}

func request(h http.Handler, method, target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(method, target, nil))
	return w
}

func TestHandlerDispatchesBehindAMux(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, mux := newTable(t, env, routing.Options{}), http.NewServeMux()
		mux.Handle("/own/{id}", handlers["page"])
		mux.Handle("/", table.Handler(handlers, nil))
		assert.Equal(t, "page mine", request(mux, http.MethodGet, "/own/mine").Body.String())
		assert.Zero(t, env.Scripts())

		targets := map[string]string{
			"/": "/?a=b", "/a/b": "/A/b/", "/a%2Fb": "/a%2fb", "/a%2Fb|": "/a%2fb|", "/café": "/caf%C3%A9",
			"/100%": "/100%25", "/a%252Fb": "/a%252Fb", "/why%3F": "/why%3f", "/a b": "/a%20b", "/a%20": "/a%20",
		}
		for path := range targets {
			require.NoError(t, table.Set(t.Context(), path, page(path)))
		}
		for path, target := range targets {
			assert.Equal(t, "page "+path, request(mux, http.MethodGet, target).Body.String())
		}
		assert.Equal(t, http.StatusNotFound, request(mux, http.MethodGet, "/none").Code)
	})
}

func TestHandlerPassesMissesOn(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		h := newTable(t, env, routing.Options{}).Handler(nil, &routing.HandlerOptions{
			NotFound: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }),
		})
		for _, target := range []string{"/none", "*", "/" + strings.Repeat("a", 5000)} {
			assert.Equal(t, http.StatusGone, request(h, http.MethodOptions, target).Code)
		}
	})
}

func TestRedirectsKeepTheQueryAndTheMethod(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table := newTable(t, env, routing.Options{})
		h := table.Handler(handlers, nil)
		require.NoError(t, table.Set(t.Context(), "/a", page("1")))
		require.NoError(t, table.Rename(t.Context(), "/a", "/b"))
		for method, status := range map[string]int{http.MethodGet: 301, http.MethodHead: 301, http.MethodPost: 308} {
			w := request(h, method, "/a?Q=%2F&next=//x/../y")
			assert.Equal(t, status, w.Code)
			assert.Equal(t, "/b?Q=%2F&next=//x/../y", w.Header().Get("Location"))
			assert.Equal(t, "no-cache", w.Header().Get("Cache-Control"))
		}

		require.NoError(t, table.Rename(t.Context(), "/b", "/a"))
		assert.Equal(t, "page 1", request(h, http.MethodGet, "/a").Body.String())
		w := request(table.Handler(handlers, &routing.HandlerOptions{RedirectCacheControl: "max-age=60"}), http.MethodGet, "/b")
		assert.Equal(t, "/a", w.Header().Get("Location"))
		assert.Equal(t, "max-age=60", w.Header().Get("Cache-Control"))
	})
}

func TestRedirectsStayOnTheSite(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		table, at := newTable(t, env, routing.Options{}), "/old"
		require.NoError(t, table.Set(t.Context(), at, page("1")))
		for to, want := range map[string]string{
			"//a.test/": "/a.test", `/\b.test`: "/%5Cb.test", "/%2Fc.test": "/%2Fc.test", "/.//d.test": "/d.test",
			"/\t/e.test": "/%09/e.test", "/f\r\nx: y": "/f%0D%0Ax:%20y",
		} {
			require.NoError(t, table.Rename(t.Context(), at, to))
			at = to
			w := request(table.Handler(handlers, nil), http.MethodGet, "//other.test/../old")
			assert.Equal(t, want, w.Header().Get("Location"))
		}
	})
}

func TestFailuresAreNotMisses(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		client, proxy := env.Proxied()
		table, err := routing.New(client, "site", &routing.Options{Namespace: env.Namespace, MaxStale: time.Hour})
		require.NoError(t, err)
		env.Audit(table.Schema())
		var cause error
		options := routing.HandlerOptions{OnError: func(_ *http.Request, err error) { cause = err }}

		require.NoError(t, table.Set(t.Context(), "/a", routing.Route{Handler: "retired"}))
		assert.Equal(t, http.StatusInternalServerError, request(table.Handler(handlers, &options), http.MethodGet, "/a").Code)
		assert.ErrorContains(t, cause, `"retired"`)

		proxy.Silence()
		options.Timeout = 10 * time.Millisecond
		for range 2 { // the failure is not cached as a miss
			w := request(table.Handler(handlers, &options), http.MethodGet, "/b")
			assert.Equal(t, http.StatusServiceUnavailable, w.Code)
			assert.Equal(t, "Service Unavailable\n", w.Body.String())
			assert.ErrorIs(t, cause, context.DeadlineExceeded)
		}
	})
}
