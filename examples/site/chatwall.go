package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/redkit/redkit/chatwall"
)

const (
	wallName = "shed"
	wallSize = 50 // posts on the wall's own page
)

func (s *site) setUpWall() (err error) {
	s.mux.Handle("GET /wall", timed(func(w http.ResponseWriter, r *http.Request) { s.showWall(w, r, newForm(r)) }))
	s.mux.Handle("POST /wall", timed(s.postToWall))
	s.mux.HandleFunc("GET /wall/events", s.streamWall)
	s.walls, err = chatwall.New(s.rdb, "walls", &chatwall.Options{Namespace: namespace})
	return err
}

type wallView struct {
	Posts []chatwall.Post // newest first
	Size  int
	Path  string // of the page that shows the wall
	Form  *form
}

func (s *site) recentPosts(ctx context.Context, n int) ([]chatwall.Post, chatwall.Position, error) {
	posts, position, err := s.walls.Recent(ctx, wallName, n)
	slices.Reverse(posts)
	return posts, position, err
}

// say posts to the wall, once for each key.
func (s *site) say(ctx context.Context, author, body, key string) error {
	_, err := s.walls.Post(ctx, wallName, chatwall.Draft{Author: author, Body: body, IdempotencyKey: key})
	return err
}

func (s *site) showWall(w http.ResponseWriter, r *http.Request, f *form) {
	posts, _, err := s.recentPosts(r.Context(), wallSize)
	if err != nil && f.ok() { // a refused form is shown even with no posts, to keep its text
		unavailable(w, r, err)
		return
	}
	render(w, f.status, "wall", wallView{posts, wallSize, "/wall", f})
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

// streamWall sends Server-Sent Events: "wall" with all the recent posts, then
// "post" for each new one. The browser reconnects by itself if the stream ends.
func (s *site) streamWall(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	if r.Method == http.MethodHead {
		return
	}
	for {
		if err := s.followWall(r.Context(), w); err != nil {
			if r.Context().Err() == nil {
				logFailure(r, err)
			}
			return
		}
	}
}

// followWall sends the wall and its new posts. It returns nil after any other
// change, such as a move or a Reset, which calls for sending the wall afresh.
func (s *site) followWall(ctx context.Context, w http.ResponseWriter) error {
	posts, position, err := s.recentPosts(ctx, wallSize)
	if err != nil {
		return err
	}
	if err := sendPosts(w, "wall", posts...); err != nil {
		return err
	}
	for event, err := range s.walls.Watch(ctx, wallName, position) {
		if err != nil {
			return err
		}
		if event.Kind != chatwall.Posted || event.Gone {
			break
		}
		if err := sendPosts(w, "post", event.Post); err != nil {
			return err
		}
	}
	return nil
}

// sendPosts sends escaped HTML as a JSON string, which has no line breaks that
// could end the event early.
func sendPosts(w http.ResponseWriter, event string, posts ...chatwall.Post) error {
	var html strings.Builder
	if err := templates.ExecuteTemplate(&html, "posts", posts); err != nil {
		return err
	}
	data, err := json.Marshal(html.String())
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, data); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
