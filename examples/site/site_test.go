package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redkit/redkit/internal/testenv"
	"github.com/redkit/redkit/keys"
)

// A visitor is a browser with cookies and no JavaScript.
type visitor struct {
	t      *testing.T
	client *http.Client
	base   string
}

func open(t *testing.T, env *testenv.Env) (*site, visitor) {
	env.Unconfine() // the site has a namespace of its own
	server := httptest.NewUnstartedServer(nil)
	s, err := newSite(env.Client, "http://"+server.Listener.Addr().String())
	require.NoError(t, err)
	require.NoError(t, s.loadSample(t.Context(), env.Now()))
	server.Config.Handler = s.handler()
	server.Start()
	t.Cleanup(server.Close)
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return s, visitor{t, &http.Client{Jar: jar, Timeout: 20 * time.Second}, server.URL}
}

// visit gets a page, or posts to it if there are pairs of fields and values.
func (v visitor) visit(status int, path string, pairs ...string) string {
	v.t.Helper()
	method, fields := http.MethodGet, url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		method = http.MethodPost
		fields.Set(pairs[i], pairs[i+1])
	}
	req, err := http.NewRequest(method, v.base+path, strings.NewReader(fields.Encode()))
	require.NoError(v.t, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	res, err := v.client.Do(req)
	require.NoError(v.t, err)
	defer func() { _ = res.Body.Close() }()
	page, err := io.ReadAll(res.Body)
	require.NoError(v.t, err)
	require.Equal(v.t, status, res.StatusCode, "%s", page)
	assert.Contains(v.t, res.Header.Get("Content-Security-Policy"), "default-src 'none'")
	return string(page)
}

// watch opens the wall's stream, and returns a function that reads one event.
func watch(t *testing.T, client *http.Client, base string) func() string {
	res, err := client.Get(base + "/wall/events")
	require.NoError(t, err)
	t.Cleanup(func() { _ = res.Body.Close() })
	lines := bufio.NewScanner(res.Body)
	return func() string {
		for lines.Scan() {
			if kind, ok := strings.CutPrefix(lines.Text(), "event: "); ok && lines.Scan() {
				return kind + " " + lines.Text()
			}
		}
		return ""
	}
}

func TestPages(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, v := open(t, env)
		for _, sample := range sampleTips {
			assert.Contains(t, v.visit(200, "/"), sample.Title)
			assert.Contains(t, v.visit(200, "/tips"), sample.Title)
			assert.Contains(t, v.visit(200, tipPath(sample.ID)), sample.Author)
		}
		assert.Contains(t, v.visit(200, "/colophon"), aboutPage.Title)
		assert.Contains(t, v.visit(404, "/nowhere"), "no page at this address")
		v.visit(200, "/share")
		v.visit(404, "/share/never-sent")
		assert.Contains(t, v.visit(200, "/jobs/"), "jobs")
		assert.Contains(t, v.visit(200, "/wall"), `<a href="/wall" aria-current="page">`)
		for _, feed := range []string{"/feed.rss", "/feed.atom", "/feed.json"} {
			assert.Contains(t, v.visit(200, feed), v.base+tipPath(sampleTips[0].ID))
		}
		short := regexp.MustCompile(`/s/\w+`).FindString(v.visit(200, "/tips/lift-the-pot"))
		assert.Regexp(t, `(?s)Lift the pot.*followed 1×`, v.visit(200, short))
		assert.Contains(t, v.visit(200, short+"/"), "followed 2×")
		v.visit(200, "/static/site.css")

		require.NoError(t, s.routes.Rename(t.Context(), "/tips/lift-the-pot", "/watering"))
		assert.Contains(t, v.visit(200, "/"), "11 votes", "a moved tip stays popular")
	})
}

func TestRestartKeepsDataAndLoadsNothingTwice(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		env.Unconfine()
		require.NoError(t, env.Client.Set(t.Context(), "other", "kept", 0).Err())
		_, v := open(t, env)
		v.visit(200, "/wall", "name", "ivy", "body", "still here")
		env.Advance(48 * time.Hour) // past the idempotency keys
		s, v := open(t, env)
		assert.Equal(t, len(sampleTips), strings.Count(v.visit(200, "/tips"), "<li>"))
		assert.Equal(t, len(samplePosts)+1, strings.Count(v.visit(200, "/wall"), "<li>"))
		assert.Equal(t, "kept", env.Client.Get(t.Context(), "other").Val())

		report, err := keys.Audit(t.Context(), env.Client, keys.Space{},
			s.stories.Schema(), s.votes.Schema(), s.stars.Schema(), s.reads.Schema(), s.menus.Schema(),
			s.walls.Schema(), s.titles.Schema(), s.routes.Schema(), s.limits.posts.Schema())
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"other", "pottingshed:sample-loaded"}, report.Unknown.Examples)
	})
}

func TestWallIsLiveAndEscaped(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, v := open(t, env)
		assert.Contains(t, v.visit(200, "/wall"), wallTitles[wallName])
		next := watch(t, v.client, v.base)
		assert.Contains(t, next(), "unrepentant")
		assert.Regexp(t, `^viewers-reset .*"name":"guest `, next())
		page := v.visit(200, "/wall", "name", " ívy ", "body", "<b>hi</b>\r\n\r\nthere")
		assert.Contains(t, page, "&lt;b&gt;hi&lt;/b&gt;\n\nthere")
		assert.Contains(t, page, `value="ívy"`)
		assert.Regexp(t, `^posted .*hi.*there`, next())

		require.NoError(t, s.walls.Move(t.Context(), wallName, int64(len(samplePosts)+1), "elsewhere"))
		assert.Equal(t, `moved-out data: {"id":"7"}`, next())
	})
}

func TestWallTitleComesThroughTheCache(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, v := open(t, env)
		require.NoError(t, s.titles.Set(t.Context(), wallName, "Slugs"))
		assert.Contains(t, v.visit(200, "/wall"), "<h2>Slugs")
		require.NoError(t, s.titles.Invalidate(t.Context(), wallName))
		assert.Contains(t, v.visit(200, "/wall"), wallTitles[wallName])
	})
}

func TestRefusedFormsKeepTheirText(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		_, v := open(t, env)
		assert.Regexp(t, `(?s)my words.*Please enter a nickname`, v.visit(422, "/wall", "name", " ", "body", "my words"))
		long := strings.Repeat("é", 81)
		assert.Regexp(t, `(?s)`+long+`.*this has 81.*my words`, v.visit(422, "/share", "name", "ivy", "title", long, "body", "my words"))

		for i := range 5 {
			v.visit(200, "/wall", "name", "ivy", "body", strconv.Itoa(i))
		}
		assert.Regexp(t, `(?s)again in 10 seconds.*my words</textarea>`, v.visit(429, "/wall", "name", "ivy", "body", "my words"))
		env.Advance(10 * time.Second)
		assert.Contains(t, v.visit(200, "/wall", "name", "ivy", "body", "my words"), "my words</p>")

		require.NoError(t, env.Client.Close())
		assert.Contains(t, v.visit(503, "/wall", "name", "ivy", "body", "my words"), "my words</textarea>")
		v.visit(503, "/")
	})
}

func TestResentPostAppearsOnce(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		_, v := open(t, env)
		for _, body := range []string{"first", "first", "second"} {
			v.visit(200, "/wall", "name", "ivy", "body", body, "token", "same")
		}
		assert.Equal(t, 2, strings.Count(v.visit(200, "/wall"), "ivy</b>"))
	})
}

func TestOneVoteEach(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		_, v := open(t, env)
		const path = "/tips/shady-balcony"
		assert.Regexp(t, `5 votes.</b>\s+Thank you`, v.visit(200, path, "vote", "1"))
		assert.Regexp(t, `5 votes.</b>\s+Yours was already`, v.visit(200, path, "vote", "1"))
		assert.Regexp(t, `4 votes.</b>\s+Yours is withdrawn`, v.visit(200, path, "vote", "0"))
		v.visit(200, path, "vote", "1")
		assert.Contains(t, v.visit(200, path), "Take my vote back")
		v.visit(422, path, "vote", "7")
		v.visit(404, "/tips/none", "vote", "1")
	})
}

func TestRatingsAndReadsMoveTheCharts(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, v := open(t, env)
		require.NoError(t, s.routeTip(t.Context(), tip{ID: "mint", Title: "Keep mint in a pot"}))
		v.visit(422, "/tips/mint", "stars", "6")
		v.visit(200, "/tips/mint", "stars", "2")
		assert.Regexp(t, `(?s)4.0 ★ from 1 rating\..*value="4"[^>]*aria-pressed="true"`, v.visit(200, "/tips/mint", "stars", "4"))
		env.Advance(24 * time.Hour)
		v.visit(200, "/tips/mint")
		v.visit(200, "/tips/mint")
		assert.Regexp(t, `(?s)Top rated.*★.*Trending</h2>\s*<ol class="rows">\s*<li>[^\n]*Keep mint`, v.visit(200, "/"))
	})
}

func TestJobPublishesATip(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, v := open(t, env)
		for _, title := range []string{"Ünï ☃ 100% / mint?", "???"} {
			for range 2 {
				env.Advance(time.Hour)
				v.visit(202, "/share", "name", "ivy", "title", title, "body", "Keep it in a pot.")
			}
			report, err := s.worker.Drain(t.Context())
			require.NoError(t, err)
			require.Equal(t, 1, report.Done, report.Errors)
			id := newTip(title, "ivy", "Keep it in a pot.").ID
			assert.Contains(t, v.visit(200, "/share/"+url.PathEscape(id)), title+"</h1>")
			assert.Equal(t, 2, strings.Count(v.visit(200, "/"), title), "a headline and an announcement")
		}
	})
}

func TestCrossOriginPostIsRefused(t *testing.T) {
	testenv.Run(t, func(t *testing.T, env *testenv.Env) {
		s, _ := open(t, env)
		req, res := httptest.NewRequest(http.MethodPost, "/wall", nil), httptest.NewRecorder()
		req.Header.Set("Sec-Fetch-Site", "cross-site")
		s.handler().ServeHTTP(res, req)
		assert.Equal(t, http.StatusForbidden, res.Code)
	})
}

func TestRunStopsWithAStreamOpen(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- run(ctx, "127.0.0.1:0", "", out)
		_ = out.Close()
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	_, rest, _ := strings.Cut(line, " at ")
	next := watch(t, &http.Client{Timeout: 20 * time.Second}, strings.Fields(rest)[0])
	require.Contains(t, next(), "unrepentant")
	require.Contains(t, next(), "viewers-reset")
	stop()
	require.NoError(t, <-done)
	assert.Empty(t, next())
}
