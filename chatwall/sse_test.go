package chatwall_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/internal/testenv"
)

// inLobby lets everyone watch, as the viewer that the query names.
func inLobby(r *http.Request) (chatwall.Access, error) {
	access := chatwall.Access{Wall: "lobby"}
	if user := r.URL.Query().Get("user"); user != "" {
		access.Viewer = &chatwall.Viewer{User: user, Profile: map[string]string{"name": user}}
	}
	return access, nil
}

func (s store) serveEvents(authorize func(*http.Request) (chatwall.Access, error), o chatwall.HandlerOptions) *httptest.Server {
	h, err := s.Handler(authorize, &o)
	require.NoError(s.t, err)
	server := httptest.NewServer(h)
	s.t.Cleanup(server.Close)
	return server
}

// A tab reads a stream as an EventSource does.
type tab struct {
	t      *testing.T
	status int
	body   io.ReadCloser
	lines  *bufio.Scanner
	lastID string
}

func openTab(t *testing.T, server *httptest.Server, user, lastID string) *tab {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"?user="+user, nil)
	require.NoError(t, err)
	req.Header.Set("Last-Event-ID", lastID)
	res, err := (&http.Client{Transport: server.Client().Transport, Timeout: 20 * time.Second}).Do(req)
	require.NoError(t, err)
	t.Cleanup(func() { _ = res.Body.Close() })
	return &tab{t, res.StatusCode, res.Body, bufio.NewScanner(res.Body), lastID}
}

// until returns the data of the next event of a kind. It skips only those about viewers.
func (b *tab) until(kind string) string {
	b.t.Helper()
	var event string
	for b.lines.Scan() {
		switch field, value, _ := strings.Cut(b.lines.Text(), ": "); {
		case field == "id":
			b.lastID = value
		case field == "event":
			event = value
			require.Contains(b.t, []string{kind, "joined", "left", "viewers-reset"}, event)
		case field == "data" && event == kind:
			return value
		}
	}
	require.FailNow(b.t, "the stream ended", "waiting for %s: %v", kind, b.lines.Err())
	return ""
}

// rest waits for a clean end of the stream, and returns what came before it.
func (b *tab) rest() string {
	var all strings.Builder
	for b.lines.Scan() {
		all.WriteString(b.lines.Text())
	}
	require.NoError(b.t, b.lines.Err())
	return all.String()
}

func TestAStreamResumesFromItsLastEventID(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		server := s.serveEvents(inLobby, chatwall.HandlerOptions{})
		first := openTab(t, server, "", "")
		assert.JSONEq(t, `{"posts":[]}`, first.until("reset"))
		s.say("lobby", "one")
		assert.Contains(t, first.until("posted"), `"id":"1","author":"ann","body":"one"`)
		require.NoError(t, first.body.Close())

		require.NoError(t, s.Move(t.Context(), "lobby", s.say("lobby", "secret").ID, "staff"))
		s.say("lobby", "three")
		second := openTab(t, server, "", first.lastID)
		assert.JSONEq(t, `{"id":"2"}`, second.until("moved-out"))
		assert.Contains(t, second.until("posted"), "three")
	})
}

func TestAJunkLastEventIDGivesAResetAndALiveStream(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		server := s.serveEvents(inLobby, chatwall.HandlerOptions{Posts: 1})
		for i, junk := range []string{"undefined", "7", "ünï☃", "999.p1.abc", "1.p1.wrong", strings.Repeat("9", 5000)} {
			s.say("lobby", "hidden")
			s.say("lobby", fmt.Sprint("before", i))
			b := openTab(t, server, "", junk)
			posts := b.until("reset")
			assert.Contains(t, posts, fmt.Sprint("before", i))
			assert.NotContains(t, posts, "hidden")
			s.say("lobby", "after")
			assert.Contains(t, b.until("posted"), "after")
		}
	})
}

func TestTextCannotForgeAnEvent(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		b := openTab(t, s.serveEvents(inLobby, chatwall.HandlerOptions{}), "", "")
		b.until("reset")
		for _, body := range append([]string{"\n\nevent: deleted\ndata: {}\n\n", "\r\rid: 1\r\r"}, testenv.OddIDs...) {
			s.say("lobby", body)
			data := b.until("posted")
			var got struct{ Body string }
			require.NoError(t, json.Unmarshal([]byte(data), &got))
			assert.Equal(t, string([]rune(body)), got.Body)
			assert.NotContains(t, data, "\r")
		}
	})
}

func TestAStreamEndsWhenItsAccessChanges(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		for _, later := range []struct {
			wall   string
			err    error
			status int
		}{
			{"lobby", chatwall.ErrForbidden, 403}, {"", nil, 403}, {strings.Repeat("x", 1<<16), nil, 500},
			{"lobby", errors.New("the database is down"), 200},
		} {
			var changed atomic.Bool
			server := s.serveEvents(func(r *http.Request) (chatwall.Access, error) {
				if changed.Load() {
					return chatwall.Access{Wall: later.wall}, later.err
				}
				return inLobby(r)
			}, chatwall.HandlerOptions{Recheck: 5 * time.Millisecond})
			b := openTab(t, server, "bob", "")
			b.until("reset")
			changed.Store(true)
			b.rest()
			n, err := s.CountViewers(t.Context(), "lobby")
			require.NoError(t, err)
			assert.Zero(t, n)

			again := openTab(t, server, "bob", "")
			assert.Equal(t, later.status, again.status)
			assert.NotContains(t, again.rest(), "data")
		}
	})
}

func TestAStreamShowsWhoIsThere(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		server := s.serveEvents(inLobby, chatwall.HandlerOptions{Viewers: 1})
		unseen := openTab(t, server, "", "")
		unseen.until("reset")
		assert.JSONEq(t, `{"viewers":[],"more":false}`, unseen.until("viewers-reset"))
		ann := openTab(t, server, "ann", "")
		ann.until("reset")
		assert.JSONEq(t, `{"viewers":[{"user":"ann","profile":{"name":"ann"}}],"more":false}`, ann.until("viewers-reset"))

		bob := openTab(t, server, "bob", ann.lastID)
		assert.Regexp(t, `^{"viewers":\[{[^{]*{[^{]*\],"more":true}$`, bob.until("viewers-reset"))
		joined := ann.until("joined")
		if strings.Contains(joined, "ann") { // a join can be both listed and announced
			joined = ann.until("joined")
		}
		assert.JSONEq(t, `{"user":"bob","profile":{"name":"bob"}}`, joined)
		require.NoError(t, bob.body.Close())
		assert.JSONEq(t, `{"user":"bob"}`, ann.until("left"))
	})
}

func TestAStreamJoinsAgainWhenItsSessionIsLost(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s := open(t, env, env.Client, chatwall.Options{ViewerTTL: 300 * time.Millisecond})
		openTab(t, s.serveEvents(inLobby, chatwall.HandlerOptions{}), "ann", "").until("reset")
		env.Advance(time.Hour)
		assert.Eventually(t, func() bool {
			n, err := s.CountViewers(t.Context(), "lobby")
			return err == nil && n == 1
		}, 10*time.Second, 10*time.Millisecond)
	})
}

func TestKeepAlivesOutlastTheServersTimeouts(t *testing.T) {
	run(t, func(t *testing.T, _ *testenv.Env, s store) {
		h, err := s.Handler(inLobby, &chatwall.HandlerOptions{KeepAlive: 100 * time.Millisecond})
		require.NoError(t, err)
		for _, http2 := range []bool{false, true} {
			server := httptest.NewUnstartedServer(h)
			server.Config.ReadTimeout, server.Config.WriteTimeout = 250*time.Millisecond, 250*time.Millisecond
			if server.EnableHTTP2 = http2; http2 {
				server.StartTLS()
			} else {
				server.Start()
			}
			t.Cleanup(server.Close)
			b := openTab(t, server, "", "")
			b.until("reset")
			for comments := 0; comments < 4; {
				require.True(t, b.lines.Scan(), b.lines.Err())
				if b.lines.Text() == ":" {
					comments++
				}
			}
			s.say("lobby", "still here")
			assert.Contains(t, b.until("posted"), "still here")
		}
	})
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	env := testenv.Real(t)
	s := open(t, env, env.Client, chatwall.Options{})
	openTab(t, s.serveEvents(inLobby, chatwall.HandlerOptions{WriteTimeout: 50 * time.Millisecond}), "ann", "")
	for viewers, posts := 1, 0; viewers > 0; posts++ {
		require.Less(t, posts, 5000)
		s.say("lobby", strings.Repeat("<", 32<<10))
		var err error
		viewers, err = s.CountViewers(t.Context(), "lobby")
		require.NoError(t, err)
	}
}

func TestAHandlerRefusesBadUse(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		_, err := s.Handler(nil, nil)
		require.ErrorIs(t, err, redkit.ErrInvalid)
		for _, o := range []chatwall.HandlerOptions{{Posts: -1}, {Viewers: 1001}, {Recheck: 30}, {KeepAlive: -1}, {WriteTimeout: -1}} {
			_, err = s.Handler(inLobby, &o)
			require.ErrorIs(t, err, redkit.ErrInvalid)
		}
		h, err := s.Handler(inLobby, nil)
		require.NoError(t, err)
		for method, status := range map[string]int{http.MethodHead: 200, http.MethodPost: 405, http.MethodGet: 500} {
			res := httptest.NewRecorder()
			h.ServeHTTP(res, httptest.NewRequest(method, "/?user="+strings.Repeat("x", 1<<16), nil))
			assert.Equal(t, status, res.Code, method)
		}
		assert.Zero(t, env.Scripts())
	})
}

func TestAnEventCarriesTheWholePostWithItsIDAsAString(t *testing.T) {
	run(t, func(t *testing.T, env *testenv.Env, s store) {
		b := openTab(t, s.serveEvents(inLobby, chatwall.HandlerOptions{}), "", "")
		b.until("reset")
		p := s.say("lobby", "one")
		assert.JSONEq(t, `{"id":"1","author":"ann","body":"one","created":"2026-01-05T12:00:00.123457Z","version":1}`, b.until("posted"))
		env.Advance(time.Hour)
		_, err := s.Edit(t.Context(), "lobby", p.ID, chatwall.Change{Body: "two", Meta: map[string]string{"a\n": "b"}})
		require.NoError(t, err)
		assert.JSONEq(t, `{"id":"1","author":"ann","body":"two","created":"2026-01-05T12:00:00.123457Z",
			"edited":"2026-01-05T13:00:00.123457Z","version":2,"meta":{"a\n":"b"}}`, b.until("edited"))
		require.NoError(t, s.Delete(t.Context(), "lobby", p.ID))
		assert.JSONEq(t, `{"id":"1"}`, b.until("deleted"))
	})
}
