package dashboard_test

import (
	"context"
	"errors"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/queue/dashboard"
)

const markup = "<script>alert(1)</script>"

var send = queue.NewKind[[]byte]("send")

func anyone(*http.Request) bool { return true }

// A visitor moves through a dashboard by its links and forms, as a browser does.
type visitor struct {
	*testing.T
	q       *queue.Queue
	handler http.Handler
	at      *url.URL
	*httptest.ResponseRecorder
}

func visit(t *testing.T, env *testenv.Env, name string, more ...*queue.Queue) *visitor {
	q, err := queue.New(env.Client, name, &queue.Options{Namespace: env.Namespace})
	require.NoError(t, err)
	env.Audit(q.Schema())
	h, err := dashboard.New(anyone, nil, append(more, q)...)
	require.NoError(t, err)
	return &visitor{T: t, q: q, handler: h, at: &url.URL{Path: "/jobs/"}}
}

func (v *visitor) request(method, ref string) string {
	to, err := v.at.Parse(ref)
	require.NoError(v, err)
	v.at, v.ResponseRecorder = to, httptest.NewRecorder()
	v.handler.ServeHTTP(v.ResponseRecorder, httptest.NewRequest(method, to.String(), nil))
	if v.Code == http.StatusSeeOther {
		return v.get(v.Header().Get("Location"))
	}
	return v.Body.String()
}

func (v *visitor) get(ref string) string { return v.request(http.MethodGet, ref) }

// click follows the first link, or submits the first form, whose text has this in it.
func (v *visitor) click(text string) string {
	v.Helper()
	for _, m := range regexp.MustCompile(`(href|action)="([^"]*)"(.*?)</(?:a|form)>`).FindAllStringSubmatch(v.Body.String(), -1) {
		if strings.Contains(m[3], text) {
			page := v.request(map[string]string{"href": http.MethodGet, "action": http.MethodPost}[m[1]], html.UnescapeString(m[2]))
			require.Equal(v, http.StatusOK, v.Code, page)
			return page
		}
	}
	require.FailNow(v, "no such control", "%q at %s", text, v.at)
	return ""
}

func (v *visitor) add(payload string, opts ...queue.EnqueueOption) string {
	job, err := send.Enqueue(v.Context(), v.q, []byte(payload), opts...)
	require.NoError(v, err)
	return job.ID
}

func (v *visitor) killAll() {
	w, err := queue.NewWorker(v.q, &queue.WorkerOptions{Logger: slog.New(slog.DiscardHandler)})
	require.NoError(v, err)
	send.Handle(w, func(context.Context, *queue.Job[[]byte]) error { return queue.Permanent(errors.New(markup)) })
	_, err = w.Drain(v.Context())
	require.NoError(v, err)
}

func (v *visitor) stats() queue.Stats {
	s, err := v.q.Stats(v.Context())
	require.NoError(v, err)
	return s
}

func TestNewRefusesBadInput(t *testing.T) {
	q, err := queue.New(redis.NewClient(&redis.Options{Addr: testenv.Real(t).Addr}), "mail", nil)
	require.NoError(t, err)
	_, err = dashboard.New(nil, nil, q)
	require.ErrorIs(t, err, redkit.ErrInvalid)
	for _, queues := range [][]*queue.Queue{nil, {nil}, {q, q}} {
		_, err = dashboard.New(anyone, nil, queues...)
		require.ErrorIs(t, err, redkit.ErrInvalid)
	}
}

func TestJobActionsWorkUnderAnyMount(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		v := visit(t, env, "mail")
		h := v.handler
		for _, mount := range [][2]string{{"/", ""}, {"/a/b", ""}, {"/a/b", "/a/b"}, {"/a/b/", "/a/b"}, {"/a/b/", "/a/b/"}} {
			v.handler = http.StripPrefix(mount[1], h)
			id := v.add("x", queue.After(time.Hour))
			v.get(mount[0])
			v.click("scheduled")
			v.click("Run now")
			assert.Equal(t, queue.Counts{Ready: 1}, v.stats().Counts)
			v.killAll()
			v.click("dead")
			v.click(id)
			assert.Contains(t, v.click("Retry"), "ready to run again")
			assert.Equal(t, queue.Counts{Ready: 1}, v.stats().Counts)
			v.killAll()
			v.get("?queue=mail&job=" + id)
			v.click("Delete")
			id = v.add("y")
			v.click("ready")
			v.click(id)
			v.click("Cancel job")
			assert.Zero(t, v.stats().Counts)
			v.click("Pause queue")
			assert.True(t, v.stats().Paused)
			v.click("Resume queue")
			assert.False(t, v.stats().Paused)
			assert.Equal(t, mount[0], v.at.Path)
		}
	})
}

func TestNamesCanHoldAnyBytes(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		for _, name := range append([]string{markup, "a&b=c+d#e", ".."}, testenv.OddIDs...) {
			v := visit(t, env, name)
			v.add("x", queue.ForTenant(name))
			v.get("")
			page := v.click("ready")
			assert.NotContains(t, page, markup)
			in := html.UnescapeString(regexp.MustCompile(`name="in" value="(.*)"`).FindStringSubmatch(page)[1])
			v.get("?" + url.Values{"in": {in}, "find": {name}}.Encode())
			assert.NotContains(t, v.click("Pause tenant"), markup)
			s, err := v.q.Tenant(name).Stats(t.Context())
			require.NoError(t, err)
			assert.True(t, s.Paused, "%q", name)
		}
	})
}

func TestBulkActionsAskFirstAndKeepToTheirScope(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		v := visit(t, env, "mail")
		v.add("x")
		for range 30 {
			v.add("x", queue.ForTenant("acme"))
		}
		v.killAll()
		assert.Contains(t, v.get("?queue=mail"), "31 failed")
		assert.Equal(t, 25, strings.Count(v.click("dead"), "do=retry"))
		assert.Equal(t, 6, strings.Count(v.click("Next page"), "do=retry"))

		assert.Contains(t, v.request(http.MethodPost, "?queue=mail&tenant=&do=delete-dead"), "cannot be undone")
		assert.Equal(t, 31, v.stats().Dead)
		assert.Contains(t, v.click("Delete all"), "Dead jobs deleted: 1.")
		v.get("?queue=mail&state=dead")
		v.click("Retry all…")
		assert.Equal(t, queue.Counts{Dead: 30}, v.stats().Counts)
		assert.Contains(t, v.click("Retry all"), "Dead jobs retried: 30.")
		assert.Equal(t, queue.Counts{Ready: 30}, v.stats().Counts)
	})
}

func TestGuardsChangeNothing(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		v := visit(t, env, "mail")
		id := v.add("x")
		v.killAll()
		const pause = "/?queue=mail&do=pause"
		v.get(pause)
		assert.Contains(t, v.Header().Get("Content-Security-Policy"), "default-src 'none'")

		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, pause, nil)
		r.Header.Set("Sec-Fetch-Site", "cross-site")
		v.handler.ServeHTTP(w, r)
		assert.Equal(t, http.StatusForbidden, w.Code)

		v.handler, _ = dashboard.New(func(*http.Request) bool { return false }, nil, v.q)
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			assert.NotContains(t, v.request(method, pause), "mail")
			assert.Equal(t, http.StatusForbidden, v.Code)
		}

		v.handler, _ = dashboard.New(anyone, &dashboard.Options{ReadOnly: true}, v.q)
		for _, page := range []string{"", "&state=dead", "&tenant=", "&ask=delete-dead", "&job=" + id} {
			assert.NotRegexp(t, `method="post"|ask=`, v.get("?queue=mail"+page))
			assert.Equal(t, http.StatusOK, v.Code)
		}
		v.request(http.MethodPost, pause)
		assert.Equal(t, http.StatusForbidden, v.Code)
		assert.False(t, v.stats().Paused)
	})
}

func TestRequestsGetTheRightStatus(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		v := visit(t, env, "mail")
		id := v.add("x", queue.ForTenant("acme"))
		for request, status := range map[string]int{
			"GET ?in=mail&find=+" + id + "+": 200, "GET ?in=mail&find=+acme": 200, "GET ?in=mail&find=nobody": 404,
			"GET ?queue=other": 404, "GET ?queue=mail&job=gone": 404, "GET ?queue=mail&state=odd": 400,
			"GET ?queue=mail&state=dead&at=x": 400, "POST ?queue=mail&do=odd": 400, "PUT ?": 405,
			"POST ?queue=mail&do=pause&tenant=100%": 400,
			"POST ?queue=mail&do=retry&job=" + id:   409,
		} {
			method, ref, _ := strings.Cut(request, " ")
			v.request(method, ref)
			assert.Equal(t, status, v.Code, request)
		}
	})
}

func TestPayloadsStayTextAndSmall(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		v := visit(t, env, "mail")
		for payload, shown := range map[string]string{
			markup:                          markup,
			`{"a":"\u003cb\u003e \\u003c"}`: `"a": "<b> \\u003c"`,
			"\xff\x00a":                     "ff 00 61",
			"a\u202eb":                      `a\u202eb`,
			strings.Repeat("é", 200_000):    "only the start is shown",
			strings.Repeat("\xff", 200_000): "only the start is shown",
			strings.Repeat("[", 5000) + strings.Repeat("]", 5000): "[[[[",
		} {
			id := v.add(payload, queue.WithMeta(markup, markup))
			v.killAll()
			page := v.get("?queue=mail&job=" + id)
			assert.NotContains(t, page, markup)
			assert.Contains(t, html.UnescapeString(page), shown)
			assert.Less(t, len(page), 100_000)
			assert.Equal(t, payload, v.click("Download"))
			assert.Equal(t, "application/octet-stream", v.Header().Get("Content-Type"))
		}
	})
}

func TestASilentQueueLeavesTheOthersShown(t *testing.T) {
	t.Parallel()
	env := testenv.Real(t, "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru")
	client, proxy := env.Proxied()
	down, err := queue.New(client, "down", nil)
	require.NoError(t, err)
	proxy.Silence()
	v := visit(t, env, "mail", down)
	v.add("x")
	page := v.get("")
	assert.Equal(t, http.StatusOK, v.Code)
	assert.Equal(t, 1, strings.Count(page, "This queue cannot be read"))
	assert.Contains(t, page, "<span>ready</span> <b>1</b>")
	assert.Contains(t, page, "No live workers")
	assert.Contains(t, page, "allkeys-lru")
}
