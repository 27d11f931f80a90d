package main

import (
	"context"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys"
	"github.com/redkit/redkit/keys/cache"
	"github.com/redkit/redkit/leaderboard"
	"github.com/redkit/redkit/queue"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/nav"
	"github.com/redkit/redkit/routing/shorturl"
	"github.com/redkit/redkit/topstory"
)

// namespace keeps the site's keys apart from whatever else is on the server.
var namespace = keys.New("pottingshed")

// A site holds one instance of each pattern, shared by all requests.
type site struct {
	rdb    redis.UniversalClient
	mux    *http.ServeMux
	origin string // such as "http://127.0.0.1:8080", for feeds and short links

	limits  limits
	stories *topstory.Feed
	votes   *leaderboard.Board
	stars   *leaderboard.Ratings
	reads   *leaderboard.Trending
	walls   *chatwall.Store
	titles  *cache.Cache[string]
	routes  *routing.Table
	menus   *nav.Store
	links   *shorturl.Store
	jobs    *queue.Queue
	worker  *queue.Worker
}

// newSite runs each feature's set-up, which makes its instances and adds its
// URLs to the mux.
func newSite(rdb redis.UniversalClient, origin string) (*site, error) {
	s := &site{rdb: rdb, origin: origin, mux: http.NewServeMux()}
	for _, setUp := range []func() error{
		s.setUpLimits, s.setUpStories, s.setUpVotes, s.setUpWall, s.setUpRoutes, s.setUpMenus, s.setUpShortLinks, s.setUpJobs,
	} {
		if err := setUp(); err != nil {
			return nil, err
		}
	}
	s.mux.Handle("GET /{$}", timed(s.home))
	s.mux.Handle("GET /static/{file}", http.FileServerFS(assets))
	return s, nil
}

// handler puts the protections that every page needs around the mux.
func (s *site) handler() http.Handler {
	const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	next := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(s.mux, 1<<20))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

// timed bounds how long a handler waits for Redis.
func timed(h http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
		defer cancel()
		h(w, r.WithContext(ctx))
	})
}

type homeView struct {
	Stories []topstory.Story
	Charts  charts
	Wall    wallView
}

func (s *site) home(w http.ResponseWriter, r *http.Request) {
	view := homeView{Wall: wallView{Form: newForm(r), Path: "/", Size: 5}}
	var err error
	if view.Stories, err = s.stories.Latest(r.Context(), 6); err != nil {
		s.unavailable(w, r, err)
		return
	}
	if view.Charts, err = s.charts(r.Context()); err != nil {
		s.unavailable(w, r, err)
		return
	}
	if err = s.loadWall(w, r, &view.Wall); err != nil {
		s.unavailable(w, r, err)
		return
	}
	render(s, w, r, http.StatusOK, "home", view)
}
