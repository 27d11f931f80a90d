package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/redkit/redkit"
	"github.com/redkit/redkit/routing/shorturl"
)

func (s *site) setUpShortLinks() (err error) {
	if s.links, err = shorturl.New(s.rdb, "links", &shorturl.Options{Namespace: namespace}); err != nil {
		return err
	}
	s.mux.Handle("/s/{code...}", s.links.Handler(&shorturl.HandlerOptions{NotFound: http.HandlerFunc(s.notFound), OnError: logFailure}))
	return nil
}

// shortLink returns a tip's link, which it makes on first use. Tips are public, so
// the code is a chosen one that every process agrees on.
func (s *site) shortLink(ctx context.Context, id string) (shorturl.Link, error) {
	code := fingerprint(s.origin, id)[:8]
	link, err := s.links.Get(ctx, code)
	if errors.Is(err, redkit.ErrNotFound) {
		link, err = s.links.Create(ctx, shorturl.Draft{URL: s.origin + tipPath(id), Code: code})
	}
	if errors.Is(err, redkit.ErrConflict) {
		return s.links.Get(ctx, code) // another request got there first
	}
	return link, err
}
