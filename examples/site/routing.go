package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/routing"
	"github.com/redkit/redkit/routing/shorturl"
)

// setUpRoutes leaves to Redis every URL that the mux does not know.
func (s *site) setUpRoutes() (err error) {
	if s.routes, err = routing.New(s.rdb, "pages", &routing.Options{Namespace: namespace}); err != nil {
		return err
	}
	s.mux.Handle("/", s.routes.Handler(map[string]http.Handler{
		"text": http.HandlerFunc(s.showText),
		"tip":  timed(s.serveTip),
	}, &routing.HandlerOptions{NotFound: http.HandlerFunc(s.notFound), OnError: logFailure}))
	return nil
}

// The pages are short, so their text lives in their routes. A larger site keeps
// only an id there.

func (s *site) routeText(ctx context.Context, path string, page textView) error {
	return s.routes.Set(ctx, path, routing.Route{Handler: "text", Params: map[string]string{
		"title": page.Title, "body": page.Body,
	}})
}

func (s *site) routeTip(ctx context.Context, t tip) error {
	return s.routes.Set(ctx, tipPath(t.ID), routing.Route{Handler: "tip", Params: map[string]string{
		"id": t.ID, "title": t.Title, "author": t.Author, "body": t.Body, "date": t.Date.Format(time.RFC3339),
	}})
}

// readTip is the inverse of routeTip.
func readTip(param func(name string) string) tip {
	date, _ := time.Parse(time.RFC3339, param("date"))
	return tip{ID: param("id"), Title: param("title"), Author: param("author"), Body: param("body"), Date: date}
}

// findTip returns a published tip, wherever its page has moved.
func (s *site) findTip(ctx context.Context, id string) (t tip, found bool, err error) {
	match, err := s.routes.Lookup(ctx, tipPath(id))
	if err == nil && match.RedirectTo != "" {
		match, err = s.routes.Lookup(ctx, match.RedirectTo)
	}
	if errors.Is(err, redkit.ErrNotFound) {
		return tip{}, false, nil
	}
	return readTip(func(name string) string { return match.Route.Params[name] }), err == nil, err
}

func (s *site) showText(w http.ResponseWriter, r *http.Request) {
	render(s, w, r, http.StatusOK, "text", textView{r.PathValue("title"), r.PathValue("body")})
}

type tipView struct {
	Tip    tip
	Short  shorturl.Link
	Ballot ballot
	Charts charts
}

// serveTip shows a tip, and takes the votes and ratings that are posted to its page.
func (s *site) serveTip(w http.ResponseWriter, r *http.Request) {
	view, f := tipView{Tip: readTip(r.PathValue)}, readForm(r)
	act := s.vote
	if r.PostForm.Has("stars") {
		act = s.rate
	}
	if r.Method == http.MethodPost && act(w, r, view.Tip.ID, f) {
		return
	}
	var err error
	if view.Ballot, err = s.ballot(w, r, view.Tip.ID, f); err != nil {
		s.unavailable(w, r, err)
		return
	}
	if view.Short, err = s.shortLink(r.Context(), view.Tip.ID); err != nil {
		s.unavailable(w, r, err)
		return
	}
	if view.Charts, err = s.charts(r.Context()); err != nil {
		s.unavailable(w, r, err)
		return
	}
	render(s, w, r, f.status, "tip", view)
}
