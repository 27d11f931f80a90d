package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/chatwall"
	"github.com/redkit/redkit/keys/cache"
)

const (
	wallName = "shed"
	wallSize = 50 // posts on the wall's own page
)

func (s *site) setUpWall() (err error) {
	if s.walls, err = chatwall.New(s.rdb, "walls", &chatwall.Options{Namespace: namespace}); err != nil {
		return err
	}
	if s.titles, err = cache.New[string](s.rdb, "wall-titles", time.Hour, &cache.Options{Namespace: namespace}); err != nil {
		return err
	}
	events, err := s.walls.Handler(wallAccess, &chatwall.HandlerOptions{Posts: wallSize})
	if err != nil {
		return err
	}
	s.mux.Handle("GET /wall", timed(func(w http.ResponseWriter, r *http.Request) { s.showWall(w, r, newForm(r)) }))
	s.mux.Handle("POST /wall", timed(s.postToWall))
	s.mux.Handle("GET /wall/events", events)
	return nil
}

// wallAccess lets anyone watch the wall. A visitor with a cookie is seen there,
// under the nickname that they last used.
func wallAccess(r *http.Request) (chatwall.Access, error) {
	access := chatwall.Access{Wall: wallName}
	if id := cookie(r, "voter"); id != "" {
		user := fingerprint("viewer", id) // others see this, so it must not give the cookie away
		name := cmp.Or(strings.TrimSpace(cookie(r, "name")), "guest "+user[:4])
		access.Viewer = &chatwall.Viewer{User: user, Profile: map[string]string{"name": fmt.Sprintf("%.24s", name)}}
	}
	return access, nil
}

// loadTitle is where a site with a database would query it.
func loadTitle(_ context.Context, wall string) (string, error) {
	if title, ok := wallTitles[wall]; ok {
		return title, nil
	}
	return "", redkit.ErrNotFound
}

type wallView struct {
	Title string
	Posts []chatwall.Post // newest first
	Size  int
	Path  string // of the page that shows the wall
	Form  *form
}

// loadWall fills in a view's title and posts.
func (s *site) loadWall(w http.ResponseWriter, r *http.Request, view *wallView) (err error) {
	voter(w, r) // named before the stream opens
	if view.Title, err = s.titles.Get(r.Context(), wallName, loadTitle); err != nil {
		return err
	}
	view.Posts, _, err = s.walls.Recent(r.Context(), wallName, view.Size)
	slices.Reverse(view.Posts)
	return err
}

// say posts to the wall, once for each key.
func (s *site) say(ctx context.Context, author, body, key string) error {
	_, err := s.walls.Post(ctx, wallName, chatwall.Draft{Author: author, Body: body, IdempotencyKey: key})
	return err
}

func (s *site) showWall(w http.ResponseWriter, r *http.Request, f *form) {
	view := wallView{Size: wallSize, Path: "/wall", Form: f}
	if err := s.loadWall(w, r, &view); err != nil && f.ok() { // a refused form is shown even with no posts, to keep its text
		s.unavailable(w, r, err)
		return
	}
	render(s, w, r, f.status, "wall", view)
}

func (s *site) postToWall(w http.ResponseWriter, r *http.Request) {
	f := readForm(r)
	name, body := f.nickname(), f.text("body", "message", 500)
	if admit(w, r, s.limits.posts, f) {
		// The Back button brings back an old token, so the text is part of the key.
		f.failed(r, s.say(r.Context(), name, body, fingerprint(f.Values["token"], body)))
	}
	if !f.ok() {
		s.showWall(w, r, f)
		return
	}
	setCookie(w, "name", name)
	back := "/wall"
	if f.Values["from"] == "/" {
		back = "/#wall"
	}
	http.Redirect(w, r, back, http.StatusSeeOther)
}
