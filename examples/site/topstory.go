package main

import (
	"context"
	"net/http"
	"strings"

	"github.com/redkit/redkit/topstory"
)

func (s *site) setUpStories() (err error) {
	s.mux.Handle("GET /tips", timed(s.listHeadlines))
	if s.stories, err = topstory.New(s.rdb, "tips", &topstory.Options{Namespace: namespace}); err != nil {
		return err
	}
	for path, format := range map[string]topstory.Format{"/feed.rss": topstory.RSS, "/feed.atom": topstory.Atom, "/feed.json": topstory.JSON} {
		channel := topstory.Channel{Title: "The Potting Shed", Description: "Small gardens, good advice", SiteURL: s.origin, SelfURL: path}
		feed, err := s.stories.Handler(format, channel, &topstory.HandlerOptions{OnError: logFailure})
		if err != nil {
			return err
		}
		s.mux.Handle("GET "+path, feed)
	}
	return nil
}

// addStory puts a tip among the headlines. It is safe to repeat.
func (s *site) addStory(ctx context.Context, t tip) error {
	_, err := s.stories.Add(ctx, topstory.Draft{
		Headline:       t.Title,
		URL:            tipPath(t.ID),
		Description:    summary(t.Body),
		Date:           t.Date,
		IdempotencyKey: t.ID,
	})
	return err
}

func (s *site) listHeadlines(w http.ResponseWriter, r *http.Request) {
	headlines, err := s.stories.Headlines(r.Context(), 100)
	if err != nil {
		s.unavailable(w, r, err)
		return
	}
	render(s, w, r, http.StatusOK, "tips", headlines)
}

// summary returns the first paragraph of body, shortened if it is long.
func summary(body string) string {
	const limit = 180
	first, _, _ := strings.Cut(body, "\n\n")
	if runes := []rune(first); len(runes) > limit {
		return strings.TrimSpace(string(runes[:limit])) + "…"
	}
	return first
}
